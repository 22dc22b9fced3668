"""Measure the layout of one network: its named parts, and the parts behind each method and each field of the output."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import nn

Layout = dict[str, Any]

# The layers that a model builds as they are. Any other part is known by its parameters alone.
LAYERS = (nn.Linear, nn.Conv2d, nn.LayerNorm, nn.Embedding, nn.BatchNorm2d, nn.Identity)


@dataclass
class Trace:
    """What one call of a method did."""

    result: Any = None
    # The children in the order in which they began to run, and those that ran once, on one tensor.
    order: list[str] = field(default_factory=list)
    plain: set[str] = field(default_factory=set)
    saved: list[torch.Tensor] = field(default_factory=list)


def tensors_in(value: Any) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item)


def leaves_behind(value: Any) -> set[int]:
    """Return the ids of the parameters that a backward from the value would reach."""
    pending = [tensor.grad_fn for tensor in tensors_in(value)]
    seen = set()
    while pending:
        if (node := pending.pop()) is not None and node not in seen:
            seen.add(node)
            pending += [following for following, _ in node.next_functions]
    return {id(node.variable) for node in seen if hasattr(node, "variable")}


def members(network: nn.Module) -> dict[str, list[nn.Parameter]]:
    own = {name: [parameter] for name, parameter in network.named_parameters(recurse=False)}
    return own | {name: list(child.parameters()) for name, child in network.named_children()}


def parts_behind(network: nn.Module, value: Any) -> set[str]:
    reached = leaves_behind(value)
    return {name for name, parameters in members(network).items() if reached & set(map(id, parameters))}


def trace(network: nn.Module, call: Callable[[], Any]) -> Trace:
    found, calls = Trace(), dict[str, list[bool]]()

    def watch(name: str, is_whole: bool) -> Callable[..., None]:
        def hook(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
            calls.setdefault(name, [])
            if is_whole:
                calls[name].append(len(args) == 1 and not kwargs and isinstance(args[0], torch.Tensor))

        return hook

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        found.saved.append(tensor)
        return tensor

    with ExitStack() as stack:
        for name, child in network.named_children():
            for module in child.modules():
                stack.enter_context(module.register_forward_pre_hook(watch(name, module is child), with_kwargs=True))
        stack.enter_context(torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor))
        found.result = call()
    found.order, found.plain = list(calls), {name for name, made in calls.items() if made == [True]}
    return found


def stages(network: nn.Module, run: Trace) -> tuple[str, ...]:
    """List what a method uses, in order. Parameters that belong to the network itself follow its first child."""
    used, parts = parts_behind(network, run.result), members(network)
    called = [name for name in run.order if name in used or not parts[name]]
    return (*called[:1], *(name for name in parts if name in used and name not in called), *called[1:])


def kind_of(module: nn.Module) -> str:
    if type(module) in LAYERS:
        return type(module).__name__
    if type(module) is nn.Dropout:
        return "Dropout" if module.p else "Identity"
    if any(isinstance(inner, nn.BatchNorm2d) for inner in module.modules()):
        return "Normalised"
    return "Layers" if any(True for _ in module.parameters()) else "Stateless"


def kinds(network: nn.Module) -> dict[str, str]:
    own = {name: "Parameter" for name, _ in network.named_parameters(recurse=False)}
    return own | {name: kind_of(child) for name, child in network.named_children()}


def describe(network: nn.Module, runs: dict[str, Trace]) -> Layout:
    methods = {name: stages(network, run) for name, run in runs.items()}
    used = {name for names in methods.values() for name in names}
    plain = {name for run in runs.values() for name in run.plain}
    children, parts = dict(network.named_children()), members(network)
    return {
        "parts": kinds(network),
        "methods": methods,
        "indirect": tuple(name for name in children if name in used and name not in plain),
        "loose": tuple(name for name in parts if parts[name] and name not in used),
        "values": tuple(name for name in vars(network) if not name.startswith("_") and name != "training"),
    }


def lost_parts(network: nn.Module, variant: nn.Module) -> tuple[str, ...]:
    """List the parts that have parameters in a network, and none in its variant."""
    kept = members(variant)
    return tuple(name for name, parameters in members(network).items() if parameters and not kept.get(name))


def assignments(layouts: Iterable[tuple[str, Layout]]) -> Iterator[str]:
    """Write each distinct layout once, without its empty entries."""
    first: dict[str, str] = {}
    for name, layout in layouts:
        text = repr({key: value for key, value in layout.items() if value}).replace("'", '"')
        yield f"{name} = {first.get(text, text)}\n"
        first.setdefault(text, name)
