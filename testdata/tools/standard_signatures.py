"""Compare the parameters of the standard library's models with the real ones.

Usage: standard_signatures.py FOLDER. Prints each difference, and fails if there is one.
"""

import ast
import importlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Parameters that a model need not read, by why they change no value that it gives.
WITHOUT_EFFECT = {
    "they shape help, errors or text": {
        "argparse.ArgumentParser": "prog usage description epilog formatter_class add_help exit_on_error",
        "argparse.ArgumentParser.error": "message",
        "argparse.ArgumentParser.add_argument_group": "args kwargs",
        "collections.namedtuple": "module",
    },
    "the program would stop without them": {
        "argparse.ArgumentParser": "conflict_handler",
        "os.path.realpath": "strict",
        "pathlib.Path.resolve": "strict",
    },
    "what they decide is unknown in the model": {
        "dataclasses.dataclass": "repr order unsafe_hash frozen match_args slots weakref_slot",
        "functools.wraps": "updated",
        "functools.update_wrapper": "updated",
        "inspect.signature": "globals locals eval_str",
        "importlib.util.spec_from_file_location": "submodule_search_locations",
        "pathlib.Path.exists": "follow_symlinks",
        "pathlib.Path.open": "mode buffering encoding errors newline",
        "pathlib.Path.read_text": "encoding errors",
        "random.sample": "k",
    },
    "the real one ignores them too": {"pathlib.Path": "kwargs"},
    "a module runs once": {"pydoc.locate": "forceload"},
}
MODULES = [
    "argparse",
    "collections",
    "contextlib",
    "copy",
    "dataclasses",
    "enum",
    "functools",
    "glob",
    "importlib",
    "importlib.util",
    "inspect",
    "itertools",
    "os",
    "os.path",
    "pathlib",
    "pkgutil",
    "pydoc",
    "random",
]
Parameter = inspect.Parameter


def definitions(body: list[ast.stmt], real: Any, name: str) -> Iterator[tuple[str, ast.FunctionDef, Any]]:
    """The model's public functions, methods and constructors, each with its real counterpart."""
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            yield name, node, real
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name[0] != "_" and hasattr(real, node.name):
            member, dotted = getattr(real, node.name), f"{name}.{node.name}"
            if isinstance(node, ast.ClassDef):
                yield from definitions(node.body, member, dotted)
            else:
                yield dotted, node, member


def modelled_parameters(node: ast.FunctionDef) -> list[Parameter]:
    """A default that is no literal is given as Ellipsis."""
    arguments = ast.parse(f"lambda {ast.unparse(node.args)}: None", mode="eval")
    assert isinstance(arguments.body, ast.Lambda)
    for defaults in (arguments.body.args.defaults, arguments.body.args.kw_defaults):
        for at, default in enumerate(defaults):
            if default is not None and not isinstance(default, (ast.Constant, ast.UnaryOp, ast.List)):
                defaults[at] = ast.copy_location(ast.Constant(...), default)
    return list(inspect.signature(eval(compile(arguments, "model", "eval"))).parameters.values())


def outline(parameters: list[Parameter]) -> list[tuple[str, str, Any]]:
    """What a caller can tell of each parameter: its kind, its name if it can be named, and a constant default."""
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    plain = (type(None), int, str, list)
    return [
        (
            each.kind.name,
            each.name if each.kind in named else "",
            each.default if isinstance(each.default, plain) else each.default is Parameter.empty,
        )
        for each in parameters
        if each.name != "self" and not each.name.startswith("_")
    ]


def differences(name: str, node: ast.FunctionDef, real: Any) -> Iterator[str]:
    modelled = modelled_parameters(node)
    read = {each.id for statement in node.body for each in ast.walk(statement) if isinstance(each, ast.Name)}
    excused = {word for group in WITHOUT_EFFECT.values() for word in group.get(name, "").split()}
    for parameter in modelled:
        if parameter.name not in read | excused | {"self", "cls"}:
            yield f"{name} ignores {parameter.name}"
    try:
        actual = list(inspect.signature(real).parameters.values())
    except (TypeError, ValueError):  # a property, or one of many classes written in C
        return
    if outline(modelled) != outline(actual):
        yield f"{name}({ast.unparse(node.args)}) is really {inspect.signature(real)}"


def main(folder: str) -> int:
    found: list[str] = []
    for module in MODULES:
        body = ast.parse(Path(folder, module + ".py").read_text()).body
        for name, node, real in definitions(body, importlib.import_module(module), module):
            found += differences(name, node, real)
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
