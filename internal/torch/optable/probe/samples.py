"""Read samples.txt into the forms to probe."""

from __future__ import annotations

import ast
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

PLACES = {
    "math": ("torch.{}", "torch.{}_", "Tensor.{}", "Tensor.{}_"),
    "torch": ("torch.{}",),
    "Tensor": ("Tensor.{}",),
    "property": ("Tensor.{}",),
    "functional": ("torch.nn.functional.{}",),
    "init": ("torch.nn.init.{}",),
    "utils": ("torch.nn.utils.{}",),
    "linalg": ("torch.linalg.{}",),
    "fft": ("torch.fft.{}",),
    "special": ("torch.special.{}",),
}
# These change a tensor's record, not its elements.
NOT_OPERATIONS = frozenset({"torch.detach_", "Tensor.detach_"})
OMITTED = "_"

Sample = dict[str, str]  # parameter name to the source of its argument


@dataclass
class Form:
    """One line of the table, before it is measured."""

    name: str
    when: str
    function: Callable[..., Any]
    params: list[str] = field(default_factory=list)
    keyword_only: set[str] = field(default_factory=set)
    positional_only: set[str] = field(default_factory=set)
    variadic: str | None = None
    samples: list[Sample] = field(default_factory=list)

    def call(self, arguments: dict[str, Any], *, by_keyword: bool = False) -> Any:
        """Pass as many arguments as possible by position, or else by keyword."""
        rest = dict(arguments)
        leading = []
        for name in self.params:
            if name not in rest or name in self.keyword_only:
                break
            if name == self.variadic:
                leading += rest.pop(name)
            elif not by_keyword or self.variadic or name in self.positional_only:
                leading.append(rest.pop(name))
        return self.function(*leading, **rest)


def set_item(tensor: torch.Tensor, index: Any, value: Any) -> torch.Tensor:
    tensor[index] = value
    return tensor


def resolve(name: str) -> Callable[..., Any] | None:
    if name == "Tensor.__setitem__":
        return set_item
    path = {"Tensor.cuda": "Tensor.cpu"}.get(name, name).removeprefix("torch.").split(".")
    found: Any = functools.reduce(lambda owner, part: getattr(owner, part, None), path, torch)
    if name in NOT_OPERATIONS or found is None:
        return None
    return found if callable(found) else found.__get__  # type: ignore[no-any-return]


def declared_params(form: Form) -> tuple[list[str], set[str]] | None:
    """Return the parameters of a function written in Python, and those that go by keyword only."""
    if not inspect.isfunction(form.function) or "__" in form.name or form.variadic:
        return None
    params = list(inspect.signature(form.function).parameters.values())
    if any(param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD) for param in params):
        return None
    names = [param.name for param in params]
    if form.name.startswith("Tensor."):
        names[0] = "input"
    return names, {param.name for param in params if param.kind == param.KEYWORD_ONLY}


def alternatives(node: ast.expr) -> list[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*alternatives(node.left), *alternatives(node.right)]
    return [ast.unparse(node)]


def keywords(text: str) -> dict[str, list[str]]:
    call = ast.parse("f({})".format(re.sub(r"[*/](?=\w+=)", "", text)), mode="eval").body
    assert isinstance(call, ast.Call)
    return {str(keyword.arg): alternatives(keyword.value) for keyword in call.keywords}


def add_call(form: Form, text: str) -> None:
    leading, _, trailing = text.partition(";")
    choices = keywords(leading) | keywords(trailing)
    form.variadic = next(iter(re.findall(r"\*(\w+)=", text)), None)
    form.positional_only |= set(re.findall(r"/(\w+)=", text))
    if form.name.startswith("Tensor."):
        form.positional_only.add("input")
    if not form.params:
        form.params, form.keyword_only = declared_params(form) or (list(choices), set(keywords(trailing)))
    if unknown := set(choices) - set(form.params):
        raise SystemExit(f"{form.name} has no parameter {', '.join(sorted(unknown))}")
    first = {name: values[0] for name, values in choices.items()}
    for sample in (first, *(first | {name: value} for name, values in choices.items() for value in values[1:])):
        form.samples.append({name: value for name, value in sample.items() if value != OMITTED})


def blocks(text: str) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Yield the places, names and calls of each block."""
    text = re.sub(r"(?m)^#.*$", "", text).replace("\n    ", " ")
    for block in text.split("\n[")[1:]:
        header, *calls = (line.strip() for line in block.splitlines() if line.strip())
        places, _, names = header.partition("]")
        yield places.split(), names.split(), calls


def read_forms(text: str) -> list[Form]:
    """Return every form, sorted by name; the forms of one name keep their order."""
    forms: dict[tuple[str, str], Form] = {}
    for places, names, calls in blocks(text):
        for short in names:
            candidates = (pattern.format(short) for place in places for pattern in PLACES[place])
            functions = {name: function for name in candidates if (function := resolve(name))}
            if not functions:
                raise SystemExit(f"PyTorch {torch.__version__} has no {short} in {' or '.join(places)}")
            for name, function in functions.items():
                for line in calls:
                    when, call = line[3:].split(": ", 1) if line.startswith("if ") else ("", line)
                    add_call(forms.setdefault((name, when), Form(name, when, function)), call)
    return sorted(forms.values(), key=lambda form: form.name)
