"""Read the files of probes, and spell each line out."""

from __future__ import annotations

import ast
import inspect
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Other values for the options whose default suggests none.
OTHER_VALUES = {
    "align_corners": ["True"],
    "approximate": ["'tanh'"],
    "activation": ["'gelu'"],
    "device": ["'cpu'"],
    "max_norm": ["1.0"],
    "mode": ["'sum'", "'max'", "'bilinear'", "'bicubic'", "'area'", "'reflect'", "'replicate'", "'circular'"],
    "nonlinearity": ["'relu'"],
    "padding_idx": ["0"],
    "padding_mode": ["'reflect'", "'circular'", "'border'"],
    "reduce": ["False"],
    "reduction": ["'sum'", "'none'"],
    "size_average": ["False"],
}


@dataclass
class Line:
    place: str
    text: str
    misses: list[str]
    # The definitions that stand above the line in its paragraph.
    definitions: str


def read_lines(path: Path) -> Iterator[Line]:
    definitions = ""
    for number, text in enumerate(path.read_text().splitlines(), 1):
        if not text:
            definitions = ""
        elif text.startswith((" ", "class ", "def ", "from ", "import ")):
            definitions += text + "\n"
        elif not text.startswith("#"):
            code, _, note = text.partition("  # misses ")
            kinds, _, reason = note.partition(": ")
            if kinds and not reason:
                raise SystemExit(f"{path.name}:{number}: say why the model misses this")
            yield Line(f"{path.name}:{number}", code, kinds.split(), definitions)


def alternatives(text: str) -> Iterator[str]:
    """Yield each combination of the choices in `{a|b}`."""
    parts = re.split(r"\{([^{}]*\|[^{}]*)\}", text)
    for chosen in itertools.product(*(part.split("|") if at % 2 else [part] for at, part in enumerate(parts))):
        yield "".join(chosen)


def other_values(option: inspect.Parameter) -> list[str]:
    if isinstance(option.default, bool):
        return [str(not option.default)]
    if isinstance(option.default, float):
        return [str(option.default / 2 or 0.25)]
    if isinstance(option.default, int):
        return [str(option.default + 1)]
    return OTHER_VALUES.get(option.name, [])


def options(text: str, names: dict[str, Any]) -> Iterator[str]:
    """Put each option of the real signature in the place of `**options`: by keyword, and by position if it is a flag."""
    calls = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call))
    call = next((c for c in calls if c.keywords and ast.unparse(c.keywords[-1]) == "**options"), None)
    if call is None:
        return
    params = list(inspect.signature(eval(ast.unparse(call.func), names)).parameters.values())[len(call.args) :]
    for at, option in enumerate(params):
        for value in other_values(option) if option.name not in [k.arg for k in call.keywords] else []:
            yield text.replace("**options", f"{option.name}={value}")
            skipped = [repr(param.default) for param in params[:at]]
            is_flag = isinstance(option.default, bool) and option.kind == option.POSITIONAL_OR_KEYWORD
            if is_flag and len(call.keywords) == 1 and not any("<" in default for default in skipped):
                yield text.replace("**options", ", ".join([*skipped, value]))


def without_options(text: str) -> str:
    return re.sub(r"(, )?\*\*options", "", text)
