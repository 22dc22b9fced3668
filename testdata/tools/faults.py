"""The faults that can be planted in a project. Each makes PyTorch raise, or train wrong, whenever its line takes part in training."""

from __future__ import annotations

import ast
import contextlib
import copy
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from findings import Site

SAVES_ITS_OUTPUT = {"softmax", "log_softmax", "sigmoid", "tanh", "relu"}
TENSOR_LAYERS = re.compile(r"nn\.(Linear|Conv\w+|LayerNorm|BatchNorm\dd|GroupNorm)\(")


@dataclass(frozen=True)
class Edit:
    replaces: ast.stmt
    lines: tuple[str, ...]
    # A line for the top of the file.
    preamble: str = ""
    # The statement that a finding must touch, if that is more than the planted lines.
    shows_in: ast.stmt | None = None


@dataclass(frozen=True)
class Kind:
    rule: str
    edits: Callable[[ast.Module], Iterator[Edit]]
    # Whether the planted lines hold a training step, whose coverage must own up to a miss.
    is_step: bool = False
    needs_ddp: bool = False


@dataclass(frozen=True)
class Fault:
    kind: str
    path: Path
    edit: Edit


def backward_of(statement: ast.AST) -> tuple[str, str] | None:
    """Return the loss of a plain backward, and the call with {} in its place."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(loss, "backward"), [], [])):
            return ast.unparse(loss), "{}.backward()"
        case ast.Expr(ast.Call(ast.Attribute(_, "backward" | "manual_backward") as method, [ast.Name(name)], [])) if (
            re.search("accelerator|fabric|manual_backward", ast.unparse(method))
        ):
            return name, ast.unparse(method) + "({})"
    return None


def backwards(root: ast.AST) -> Iterator[tuple[ast.stmt, str, str]]:
    for node in ast.walk(root):
        if isinstance(node, ast.stmt) and (found := backward_of(node)):
            yield node, *found


def receiver_of(statement: ast.AST, method: str) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(receiver, name), [], _)) if name == method:
            return ast.unparse(receiver)
    return None


def summed_losses(module: ast.Module) -> Iterator[Edit]:
    """Each backward runs on the sum of all losses so far."""
    for node, loss, call in backwards(module):
        yield Edit(node, (f"_history.append({loss})", call.format("sum(_history)")), "_history = []")


def repeated_backwards(module: ast.Module) -> Iterator[Edit]:
    for node, loss, call in backwards(module):
        yield Edit(node, (f"_loss = {loss}", call.format("_loss"), call.format("_loss")))


def detached_losses(module: ast.Module) -> Iterator[Edit]:
    for node, loss, call in backwards(module):
        yield Edit(node, (call.format(f"({loss}).detach()"),))


def early_steps(module: ast.Module) -> Iterator[Edit]:
    """The optimizer steps between a forward and its last backward. Without a first backward it would change nothing."""
    optimizers = {receiver_of(node, "zero_grad") for node in ast.walk(module)} - {None}
    for owner in ast.walk(module):
        block = owner.body if isinstance(owner, (ast.For, ast.While, ast.If, ast.With, ast.FunctionDef)) else []
        for at, node in enumerate(block):
            stepped = [name for later in block[at + 1 :] if (name := receiver_of(later, "step")) in optimizers]
            if stepped and (found := backward_of(node)):
                loss, call = found
                first = call.format("_loss").removesuffix(")").replace("(_loss", "(_loss, ") + "retain_graph=True)"
                yield Edit(node, (f"_loss = {loss}", first, f"{stepped[0]}.step()", call.format("_loss")))


def removed_zero_grads(module: ast.Module) -> Iterator[Edit]:
    """The only zero_grad of a file goes. The fault shows at the backward or the step beside it."""
    calls = [node for node in ast.walk(module) if isinstance(node, ast.Attribute) and node.attr == "zero_grad"]
    for owner in ast.walk(module) if len(calls) == 1 else ():
        if isinstance(owner, (ast.For, ast.While, ast.FunctionDef)) and any(backwards(owner)):
            for node in owner.body:
                if receiver_of(node, "zero_grad"):
                    yield Edit(node, ("pass",), shows_in=owner)


def methods(module: ast.Module, name: str) -> Iterator[tuple[ast.ClassDef, ast.FunctionDef]]:
    for owner in (node for node in module.body if isinstance(node, ast.ClassDef)):
        for method in owner.body:
            if isinstance(method, ast.FunctionDef) and method.name == name and not method.decorator_list:
                yield owner, method


def changed_activations(module: ast.Module) -> Iterator[Edit]:
    """An output that backward needs is scaled in place."""
    for _, method in methods(module, "forward"):
        for node in method.body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(base, op))) if op in SAVES_ITS_OUTPUT:
                    if ast.unparse(base) != "self":
                        yield Edit(node, (ast.unparse(node), f"{name} *= 0.5"))


def layers_in(root: ast.AST) -> dict[str, ast.Assign]:
    assignments = (node for node in ast.walk(root) if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): node for node in assignments if TENSOR_LAYERS.match(ast.unparse(node.value))}


def kept_activations(module: ast.Module) -> Iterator[Edit]:
    """A layer's output is added to the one of the step before."""
    for owner, method in methods(module, "forward"):
        layers = layers_in(owner)
        for node in method.body:
            match node:
                case ast.Assign([ast.Name(name)], ast.Call(layer)) if ast.unparse(layer) in layers:
                    mixed = f"{name} = {name} + getattr(self, '_previous', 0)"
                    yield Edit(node, (ast.unparse(node), mixed, f"self._previous = {name}"))


def unused_layers(module: ast.Module) -> Iterator[Edit]:
    """A module gets a layer that its forward never calls."""
    with_forward = {owner for owner, _ in methods(module, "forward")}
    for owner, constructor in methods(module, "__init__"):
        own = [node for name, node in layers_in(constructor).items() if name.startswith("self.")]
        if owner in with_forward and own and own[0] in constructor.body:
            yield Edit(own[0], (ast.unparse(own[0]), "self._spare = nn.Linear(2, 2)"))


def without_call(node: ast.stmt, is_dropped: Callable[[ast.Call, str], bool]) -> Iterator[Edit]:
    """The first call of a method that passes the test goes from an assignment, and its receiver stays."""

    class Dropper(ast.NodeTransformer):
        dropped = False

        def visit_Call(self, call: ast.Call) -> ast.AST:
            if not self.dropped and isinstance(call.func, ast.Attribute) and is_dropped(call, call.func.attr):
                self.dropped = True
                return call.func.value
            return self.generic_visit(call)

    dropper = Dropper()
    if isinstance(node, ast.Assign) and (changed := dropper.visit(copy.deepcopy(node))) and dropper.dropped:
        yield Edit(node, (ast.unparse(changed),))


def training_loops(module: ast.Module) -> Iterator[ast.For]:
    return (node for node in ast.walk(module) if isinstance(node, ast.For) and any(backwards(node)))


def dropped_moves(module: ast.Module) -> Iterator[Edit]:
    """A tensor of a training loop is no longer moved to the device."""

    def is_move(call: ast.Call, method: str) -> bool:
        return method == "cuda" or (method == "to" and len(call.args) == 1 and "device" in ast.unparse(call.args[0]))

    for loop in training_loops(module):
        for node in loop.body:
            yield from (replace(edit, shows_in=loop) for edit in without_call(node, is_move))


def dropped_squeezes(module: ast.Module) -> Iterator[Edit]:
    """A dimension of length 1 stays, in a forward or in a training loop."""
    owners: list[ast.For | ast.FunctionDef] = [*training_loops(module)]
    for owner in owners + [method for _, method in methods(module, "forward")]:
        for node in owner.body:
            edits = without_call(node, lambda call, method: method == "squeeze" and len(call.args) < 2)
            yield from (replace(edit, shows_in=owner) for edit in edits if "= torch" not in edit.lines[0])


def changed_widths(module: ast.Module) -> Iterator[Edit]:
    """A linear layer or a convolution takes one feature more than it gets."""
    for _, constructor in methods(module, "__init__"):
        for name, node in layers_in(constructor).items():
            match changed := copy.deepcopy(node.value):
                case ast.Call(ast.Attribute(_, layer), [width, _, *_]) if node in constructor.body:
                    if name.startswith("self.") and "Norm" not in layer:
                        changed.args[0] = ast.BinOp(width, ast.Add(), ast.Constant(1))
                        yield Edit(node, (f"{name} = {ast.unparse(changed)}",))


KINDS = {
    "loss-reused": Kind("stale-graph", summed_losses, is_step=True),
    "activation-changed": Kind("inplace-on-saved", changed_activations),
    "activation-kept": Kind("stale-graph", kept_activations),
    "backward-repeated": Kind("backward-twice", repeated_backwards, is_step=True),
    "step-early": Kind("step-before-backward", early_steps, is_step=True),
    "loss-detached": Kind("loss-without-grad", detached_losses, is_step=True),
    "zero-grad-removed": Kind("missing-zero-grad", removed_zero_grads),
    "layer-unused": Kind("ddp-unused-parameter", unused_layers, needs_ddp=True),
    "move-dropped": Kind("device-mismatch", dropped_moves),
    "width-changed": Kind("shape-mismatch", changed_widths),
    "squeeze-dropped": Kind("shape-mismatch", dropped_squeezes),
}
# The kinds about devices and shapes, which are planted only on request.
TENSOR_KINDS = ("move-dropped", "width-changed", "squeeze-dropped")


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def has_strict_ddp(text: str) -> bool:
    """Tell whether a project wraps a model in DDP, and nowhere lets that search for unused parameters."""
    return "DistributedDataParallel" in text and not re.search(r"find_unused_parameters(?!\s*=\s*False)", text)


def faults_in(tree: Path, kinds: list[str]) -> Iterator[Fault]:
    sources = {}
    for path in sorted(tree.rglob("*.py")):
        if not re.search(r"(^|[/_])tests?[/_.]", path.relative_to(tree).as_posix()):
            with contextlib.suppress(ValueError):
                sources[path] = path.read_text(encoding="utf-8")
    strict_ddp = has_strict_ddp("\n".join(sources.values()))
    for path, text in sources.items():
        try:
            module = parse(text)
        except (SyntaxError, ValueError):
            continue
        lines = text.split("\n")
        for kind in (kind for kind in kinds if strict_ddp or not KINDS[kind].needs_ddp):
            for edit in KINDS[kind].edits(module):
                if not lines[edit.replaces.lineno - 1][: edit.replaces.col_offset].strip():
                    yield Fault(kind, path, edit)


@contextlib.contextmanager
def planted(fault: Fault, tree: Path) -> Iterator[Site]:
    """Rewrite the fault's file for a while, and give the lines that a finding must touch."""
    original, text, edit = fault.path.read_bytes(), fault.path.read_text(encoding="utf-8"), fault.edit
    lines = text.split("\n")
    count = len(lines)
    indent = lines[edit.replaces.lineno - 1][: edit.replaces.col_offset]
    lines[edit.replaces.lineno - 1 : edit.replaces.end_lineno] = [indent + line for line in edit.lines]
    if edit.preamble:
        start = next(node for node in parse(text).body if not is_heading(node))
        lines.insert(min(node.lineno for node in (start, *getattr(start, "decorator_list", ()))) - 1, edit.preamble)
    marked = edit.shows_in or edit.replaces
    first, last = marked.lineno + bool(edit.preamble), (marked.end_lineno or 0) + len(lines) - count
    fault.path.write_text("\n".join(lines), encoding="utf-8")
    try:
        yield fault.path.relative_to(tree).as_posix(), first, last
    finally:
        fault.path.write_bytes(original)


def is_heading(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, (ast.Import, ast.ImportFrom))
