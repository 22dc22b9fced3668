"""Compare the parameters and defaults of each model of PyTorch with the real ones."""

from __future__ import annotations

import ast
import functools
import importlib
import importlib.util
import inspect
import pkgutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODELS = Path(__file__).resolve().parents[3] / "models" / "python"
# The default differs between releases, and the model has the one that holds, or decides by the project's pins.
BY_RELEASE = {"set_to_none", "broadcast_buffers", "forward_sync_buffers"}
# The models that leave parameters out, and why those have no bearing on a finding.
LEFT_OUT = {
    "torch.py: compile": "a compiled module is taken to do what the module does",
    "torch.py: load": "its result is unknown",
    "torch.hub.py: load": "its result is a network of which nothing else is known",
    "torch.jit.py: script": "a scripted module is taken to do what the module does",
    "torch.func.py: functional_call": "they say which missing or tied names are refused",
    "torch.distributed.py": "they say where and when data is sent, and a write is taken to happen at the call",
    "torch.distributed.fsdp.py": "they say how parameters are sharded, which is not tracked",
    "torch.distributed.checkpoint.py": "they say where a checkpoint lies, and how it is laid out",
    "torch.distributed.checkpoint.state_dict.py": "they say which entries are read or written, which is not tracked",
    "torch.optim.lr_scheduler.py": "they only set the learning rate",
    "torch.nn.parallel.py: DistributedDataParallel.__init__": "they tune how gradients are sent",
    "torch.utils.data.py: DataLoader.__init__": "they say how batches are fetched",
}
# Only other models call these.
INTERNAL = {"CheckpointFunction.forward"}


@functools.cache
def real_modules(model: str) -> list[Any]:
    """Return the module that a model stands for, and the inner ones whose names it may export."""
    # A private model stands for its package, unless PyTorch has a module of that very name.
    is_real = "._" in model and importlib.util.find_spec(model) is not None
    module = importlib.import_module(model if is_real else model.partition("._")[0])
    if model.count(".") == 0:
        return [module]
    inner = [info.name for info in pkgutil.iter_modules(getattr(module, "__path__", []), module.__name__ + ".")]
    return [module, *(sys.modules[name] for name in inner if name in sys.modules)]


def methods(node: ast.ClassDef, classes: dict[str, ast.ClassDef]) -> dict[str, ast.FunctionDef]:
    """Return a class's own methods, and the constructor that it inherits from a class of the same model."""
    found = {method.name: method for method in node.body if isinstance(method, ast.FunctionDef)}
    for base in (classes[name] for name in map(ast.unparse, node.bases) if name in classes):
        if constructor := methods(base, classes).get("__init__"):
            found.setdefault("__init__", constructor)
    return found


def pairs(path: Path) -> Iterator[tuple[str, ast.FunctionDef, Any]]:
    """Yield each function and method of a model that PyTorch has too."""
    body = ast.parse(path.read_text()).body
    classes = {node.name: node for node in body if isinstance(node, ast.ClassDef)}
    for node in body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("__"):
            continue
        real = next((vars(module)[node.name] for module in real_modules(path.stem) if node.name in vars(module)), None)
        if isinstance(node, ast.FunctionDef):
            yield node.name, node, real
            continue
        for method in methods(node, classes).values() if real else ():
            if method.name == "__init__" or method.name[0] != "_":
                found = inspect.getattr_static(real, method.name, None)
                yield f"{node.name}.{method.name}", method, getattr(found, "__func__", found)


def differences(model: ast.FunctionDef, real: inspect.Signature, *, may_ignore: bool) -> Iterator[str]:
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
        elif param.kind != param.KEYWORD_ONLY and param.name in defaults and not may_ignore:
            yield f"takes {param.name} by keyword only"
        elif param.name not in positional and param.name not in defaults and not passes_on:
            ignored.append(param.name)
        default = defaults.get(param.name)
        is_plain = isinstance(param.default, bool | int | float | str | None) and param.name not in BY_RELEASE
        if is_plain and isinstance(default, ast.Constant) and default.value != param.default:
            yield f"has {param.name}={default.value!r}, not {param.default!r}"
        elif default is None and param.name in positional and param.default is not param.empty:
            yield f"has no default for {param.name}"
    if ignored and not may_ignore:
        yield f"ignores {', '.join(ignored)}"


def main() -> int:
    warnings.simplefilter("ignore")
    compared, problems = 0, []
    for path in sorted([MODELS / "torch.py", *MODELS.glob("torch.*.py")]):
        for name, model, real in pairs(path):
            if inspect.isfunction(real) and name not in INTERNAL:
                compared += 1
                place = f"{path.name}: {name}"
                found = differences(
                    model, inspect.signature(real), may_ignore=place in LEFT_OUT or path.name in LEFT_OUT
                )
                problems += [f"{place} {text}" for text in found]
    print(*problems, f"{compared} signatures, {len(problems)} differences", sep="\n")
    return int(bool(problems) or not compared)


if __name__ == "__main__":
    sys.exit(main())
