"""Make a Python program smaller while it keeps some property."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

BLOCKS = (ast.If, ast.For, ast.With)
COMPOSITE = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Subscript, ast.Attribute, ast.IfExp)


def simpler_statements(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    yield []
    if isinstance(statement, BLOCKS):
        yield statement.body
    if isinstance(statement, ast.If) and statement.orelse:
        yield statement.orelse


def without_statements(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        for field in ("body", "orelse"):
            block = getattr(node, field, None)
            if not isinstance(block, list):
                continue
            for index in reversed(range(len(block))):
                for replacement in simpler_statements(block[index]):
                    rest = block[:index] + replacement + block[index + 1 :]
                    if rest or field == "orelse":
                        setattr(node, field, rest)
                        yield ast.unparse(tree)
            setattr(node, field, block)


def with_simpler_values(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.Return) and isinstance(value := node.value, COMPOSITE):
            parts = (
                [*value.args, getattr(value.func, "value", None)]
                if isinstance(value, ast.Call)
                else vars(value).values()
            )
            for part in list(parts):
                if isinstance(part, (ast.Name, *COMPOSITE)):
                    node.value = part
                    yield ast.unparse(tree)
            node.value = value


def without_aliases(tree: ast.Module) -> Iterator[str]:
    """Write b wherever a stands, after `a = b`."""
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=alias)], value=ast.Name(id=original)) if alias != original:
                uses = [use for use in ast.walk(tree) if isinstance(use, ast.Name) and use.id == alias]
                for use in uses:
                    use.id = original
                yield ast.unparse(tree)
                for use in uses:
                    use.id = alias


def shrink(source: str, holds: Callable[[str], bool]) -> str:
    """Return a program, with the property, from which no single step can remove more."""
    before = None
    while source != before:
        before = source
        for step in (without_statements, with_simpler_values, without_aliases):
            tried = 0  # those that failed before a success will most likely fail again after it
            while True:
                candidates = enumerate(step(ast.parse(source)))
                found = next(((index, text) for index, text in candidates if index >= tried and holds(text)), None)
                if not found:
                    break
                tried, source = found
    return source
