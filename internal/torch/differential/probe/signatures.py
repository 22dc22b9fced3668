"""Compare the parameters and defaults of each model of PyTorch with the real ones."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODELS = Path(__file__).resolve().parents[3] / "models" / "python"
# The default differs between releases, and the model decides by the project's pins.
BY_RELEASE = {"set_to_none"}


@functools.cache
def real_modules(model: str) -> list[Any]:
    """Return the module that a model stands for, and the inner ones whose names it may export."""
    module = importlib.import_module(model.partition("._")[0])
    if model.count(".") == 0:
        return [module]
    inner = [info.name for info in pkgutil.iter_modules(getattr(module, "__path__", []), module.__name__ + ".")]
    return [module, *(sys.modules[name] for name in inner if name in sys.modules)]


def pairs(path: Path) -> Iterator[tuple[str, ast.FunctionDef, Any]]:
    """Yield each function and method of a model that PyTorch has too."""
    for node in ast.parse(path.read_text()).body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("__"):
            continue
        real = next((vars(module)[node.name] for module in real_modules(path.stem) if node.name in vars(module)), None)
        if isinstance(node, ast.FunctionDef):
            yield node.name, node, real
            continue
        for method in node.body if real else ():
            if isinstance(method, ast.FunctionDef) and (method.name == "__init__" or method.name[0] != "_"):
                found = inspect.getattr_static(real, method.name, None)
                yield f"{node.name}.{method.name}", method, getattr(found, "__func__", found)


def differences(model: ast.FunctionDef, real: inspect.Signature) -> Iterator[str]:
    spec = model.args
    positional = [arg.arg for arg in spec.posonlyargs + spec.args]
    defaults: dict[str, ast.expr | None] = dict(zip(reversed(positional), reversed(spec.defaults), strict=False))
    defaults |= {arg.arg: default for arg, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)}
    used = {node.id for node in ast.walk(model) if isinstance(node, ast.Name)}
    passes_on = any(rest and rest.arg in used for rest in (spec.vararg, spec.kwarg))
    ignored = []
    for at, param in enumerate(real.parameters.values()):
        if param.kind in (param.VAR_POSITIONAL, param.VAR_KEYWORD) or param.name in ("self", "cls"):
            continue
        if param.kind != param.KEYWORD_ONLY and at < len(positional):
            if positional[at] != param.name and param.kind != param.POSITIONAL_ONLY:
                yield f"takes {positional[at]} in the place of {param.name}"
        elif param.kind != param.KEYWORD_ONLY and param.name in defaults:
            yield f"takes {param.name} by keyword only"
        elif param.name not in positional and param.name not in defaults and not passes_on:
            ignored.append(param.name)
        default = defaults.get(param.name)
        is_plain = isinstance(param.default, bool | int | float | str | None) and param.name not in BY_RELEASE
        if is_plain and isinstance(default, ast.Constant) and default.value != param.default:
            yield f"has {param.name}={default.value!r}, not {param.default!r}"
        elif default is None and param.name in positional and param.default is not param.empty:
            yield f"has no default for {param.name}"
    if ignored:
        yield f"ignores {', '.join(ignored)}"


def main() -> int:
    warnings.simplefilter("ignore")
    compared, problems = 0, []
    for path in sorted([MODELS / "torch.py", *MODELS.glob("torch.*.py")]):
        for name, model, real in pairs(path):
            if inspect.isfunction(real):
                compared += 1
                problems += [f"{path.name}: {name} {text}" for text in differences(model, inspect.signature(real))]
    print(*problems, f"{compared} signatures, {len(problems)} differences", sep="\n")
    return int(bool(problems) or not compared)


if __name__ == "__main__":
    sys.exit(main())
