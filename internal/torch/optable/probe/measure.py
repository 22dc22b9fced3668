"""Observe one call of one operation under real PyTorch."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import torch
from samples import Form, Sample

SIZE = 4
# What PyTorch raises for a sample that does not suit a rank or a type.
REFUSALS = (RuntimeError, TypeError, ValueError, IndexError, AssertionError)
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Variant:
    """The tensors that a sample's names stand for."""

    rank: int
    dtype: torch.dtype = torch.float32
    transposed: bool = False

    @functools.cache  # noqa: B019 - the variants are constants
    def tensors(self) -> dict[str, Any]:
        names: dict[str, Any] = {"torch": torch, "inf": math.inf}
        random = torch.Generator().manual_seed(0)
        for suffix, rank in [("", self.rank), *((str(rank), rank) for rank in range(6))]:
            values = torch.rand((SIZE,) * rank, generator=random) * 0.8 + 0.1
            if self.transposed and rank >= 2:
                values = values.transpose(0, 1)
            names["x" + suffix] = (values if self.dtype.is_floating_point else values * SIZE + 1).to(self.dtype)
            names["i" + suffix] = (values * SIZE).long()
            names["m" + suffix] = values > 0.3
        return names


VARIANTS = (
    *(Variant(rank) for rank in (2, 0, 1, 3, 4)),
    Variant(2, torch.float64),
    Variant(4, torch.float64),
    Variant(2, torch.int64),
    *(Variant(rank, transposed=True) for rank in (2, 3, 4)),
)


@dataclass
class Gradient:
    """What the graph does when one argument alone requires a gradient."""

    flows: bool = False
    frees: bool = False
    node: str = ""
    saves: set[str] = field(default_factory=set)
    saves_results: set[int] = field(default_factory=set)
    differentiable: set[int] = field(default_factory=set)


@dataclass
class Observation:
    """The facts of one sample in one variant."""

    permuted: bool  # an argument is not contiguous
    keeps_rank: bool  # each result has as many dimensions as the first argument
    kinds: dict[str, str]
    returned: Any
    aliases: list[str]
    mutated: list[str]
    gradients: dict[str, Gradient]
    untracked: bool


def tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, list | tuple):
        return [member for member in value if isinstance(member, torch.Tensor)]
    return []


def can_require_grad(value: Any) -> bool:
    return any(tensor.is_floating_point() or tensor.is_complex() for tensor in tensors_in(value))


def copy_of(value: Any, *, grad: bool) -> Any:
    """Give each tensor a storage of its own, with the same strides. With grad it is no leaf, so it may be written."""
    if isinstance(value, torch.Tensor):
        source = value.detach().requires_grad_(grad and can_require_grad(value))
        return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype).copy_(source)
    if tensors_in(value):
        return type(value)(copy_of(member, grad=grad and not index) for index, member in enumerate(value))
    return value


def fresh(arguments: Arguments, grad: str | None = None) -> Arguments:
    return {name: copy_of(value, grad=name == grad) for name, value in arguments.items()}


def write(tensor: torch.Tensor) -> None:
    """Write in place. The slice is empty, so that this also works on an expanded tensor."""
    tensor.detach().unsqueeze(0)[:0].zero_()


def fails(loss: torch.Tensor, message: str, *, retain: bool = False) -> bool:
    try:
        loss.backward(retain_graph=retain)  # type: ignore[no-untyped-call]
    except RuntimeError as error:
        if message not in str(error):
            raise
        return True
    return False


def forward(form: Form, arguments: Arguments, name: str) -> tuple[Arguments, list[torch.Tensor], torch.Tensor | None]:
    """Call with a gradient on one argument. The loss, if there is one, saves nothing itself."""
    given = fresh(arguments, name)
    results = tensors_in(form.call(given))
    sums = [result.sum().real for result in results if result.requires_grad]
    return given, results, torch.stack(sums).sum() if sums else None


def write_breaks(form: Form, arguments: Arguments, name: str, target: str | int, member: int = 0) -> bool:
    given, results, loss = forward(form, arguments, name)
    assert loss is not None
    write(results[target] if isinstance(target, int) else tensors_in(given[target])[member])
    return fails(loss, "modified by an inplace operation")


def observe_gradient(form: Form, arguments: Arguments, name: str, mutated: list[str]) -> Gradient:
    try:
        _, results, loss = forward(form, arguments, name)
        if loss is None:
            return Gradient()
        loss.backward()  # type: ignore[no-untyped-call]
    except REFUSALS:  # no derivative for this argument
        return Gradient()
    differentiable = [index for index, result in enumerate(results) if result.requires_grad]
    node = type(results[differentiable[0]].grad_fn).__name__
    found = Gradient(flows=True, frees=fails(loss, "a second time"), node=node, differentiable=set(differentiable))
    if found.frees:
        found.saves_results = {index for index in range(len(results)) if write_breaks(form, arguments, name, index)}
        for other, value in arguments.items():
            members = range(len(tensors_in(value)))
            # What is saved of a mutated argument is its new value, which is the result.
            if members and other not in mutated and all(write_breaks(form, arguments, name, other, n) for n in members):
                found.saves.add(other)
    return found


def alias(result: torch.Tensor, first: list[torch.Tensor]) -> str:
    if any(result is tensor for tensor in first):
        return "same"
    before = versions(first)
    torch.autograd.graph.increment_version(result)
    return "view" if versions(first) != before else "fresh"


def versions(value: Any) -> list[int]:
    return [tensor._version for tensor in tensors_in(value)]


def writes_leaf(form: Form, arguments: Arguments, name: str) -> bool:
    """Tell whether the operation may write to a parameter while gradients are on."""
    given = fresh(arguments)
    if can_require_grad(given[name]):
        for tensor in tensors_in(given[name]):
            tensor.requires_grad_()
        with contextlib.suppress(*REFUSALS):
            form.call(given)
            return True
    return False


@functools.cache
def compiled(source: str) -> CodeType:
    return compile(source, "samples.txt", "eval")


def evaluate(sample: Sample, variant: Variant) -> Arguments:
    return {name: eval(compiled(source), variant.tensors()) for name, source in sample.items()}


def observe(form: Form, arguments: Arguments) -> Observation | None:
    """Return None if PyTorch refuses these arguments."""
    given = fresh(arguments)
    before = {name: versions(value) for name, value in given.items()}
    try:
        returned = form.call(given)
    except REFUSALS:
        return None
    mutated = [name for name, value in given.items() if versions(value) != before[name]]
    untracked = bool(mutated) and writes_leaf(form, arguments, mutated[0])
    only_writes = untracked and returned is given[mutated[0]]
    first = tensors_in(given.get(form.params[0]))[:1]
    return Observation(
        permuted=any(not t.is_contiguous() for value in arguments.values() for t in tensors_in(value)),
        keeps_rank=bool(first) and {result.dim() for result in tensors_in(returned)} == {first[0].dim()},
        kinds={
            name: "tensor" if isinstance(value, torch.Tensor) or name == form.variadic else "list"
            for name, value in given.items()
            if tensors_in(value)
        },
        returned=returned,
        aliases=[alias(result, first) for result in tensors_in(returned)],
        mutated=mutated,
        gradients={
            name: observe_gradient(form, arguments, name, mutated)
            for name, value in arguments.items()
            if can_require_grad(value) and not only_writes
        },
        untracked=untracked,
    )


def calls(form: Form) -> Iterator[Arguments]:
    """Yield the arguments of each sample in each variant that has such tensors."""
    for sample in form.samples:
        for variant in VARIANTS:
            try:
                arguments = evaluate(sample, variant)
            except REFUSALS:
                continue
            yield arguments


def autocasts(form: Form, arguments: Arguments) -> bool:
    """Tell whether autocast runs the operation on copies of lower precision."""

    def lowered() -> bool:
        return any(result.dtype == torch.bfloat16 for result in tensors_in(form.call(fresh(arguments))))

    if lowered():
        return False
    with torch.autocast("cpu", dtype=torch.bfloat16), contextlib.suppress(*REFUSALS):
        return lowered()
    return False
