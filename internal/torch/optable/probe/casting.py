"""Find what autocast does to an operation: on the CPU by running it, on CUDA from the lists in PyTorch's header."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from measure import Arguments, tensors_in
from promotion import Prober, attempt, cast

# "lower" and "float32" cast every operand. "partly" does nothing to a call without half precision.
NONE, LOWER, FLOAT32, PARTLY, UNKNOWN = "none", "lower", "float32", "partly", "unknown"
LISTS = {"LOWER_PRECISION_FP": LOWER, "FP32": FLOAT32, "FP32_SET_OPT_DTYPE": FLOAT32, "PROMOTE": PARTLY}


def weaker(one: str, other: str) -> str:
    if one == other:
        return one
    return UNKNOWN if {one, other} & {LOWER, UNKNOWN} else PARTLY


def recast(arguments: Arguments, dtype: torch.dtype | None) -> Arguments:
    def one(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(one, value))
        if not isinstance(value, torch.Tensor):
            return value
        return cast(value, dtype) if dtype and value.dtype in (torch.float32, torch.bfloat16) else value.clone()

    return {name: one(value) for name, value in arguments.items()}


def on_cpu(prober: Prober) -> str:
    policies = {NONE: None, LOWER: torch.bfloat16, FLOAT32: torch.float32}
    keeps_float32 = True
    for sample in prober.samples:
        names = [name for name in sample if prober.follows(sample, name) and name != prober.lead]
        names = names or [prober.lead] * (len(tensors_in(sample[prober.lead])) > 1)
        for lead, rest in itertools.product((torch.float32, torch.bfloat16), repeat=2):
            if not names and lead != rest:
                continue
            given = prober.mixed(sample, names[0], lead, rest, rest) if names else prober.uniform(sample, lead)
            with torch.autocast("cpu", dtype=torch.bfloat16):
                real = attempt(prober.form, recast(given, None))
            plain = {name: attempt(prober.form, recast(given, dtype)) for name, dtype in policies.items()}
            policies = {name: dtype for name, dtype in policies.items() if plain[name].results == real.results}
            if lead == rest == torch.float32:
                keeps_float32 &= attempt(prober.form, recast(given, None)).results == real.results
    return next(iter(policies), PARTLY if keeps_float32 else UNKNOWN)


def cuda_lists() -> dict[str, str]:
    folders = (Path(torch.__file__).parent, Path(sys.prefix))
    header = next(path for folder in folders if (path := folder / "include/ATen/autocast_mode.h").exists())
    policies = {"aten::norm": FLOAT32}  # its list has another layout
    for name, body in re.findall(r"#define AT_FORALL_(\w+)\(_\)((?:.*\\\n)+.*)", header.read_text()):
        if name in LISTS:
            policies |= {f"aten::{op}": LISTS[name] for op in re.findall(r"\b_\((\w+)", body)}
    return policies


def reached(event: Any, lists: dict[str, str]) -> Iterator[str]:
    if event.name in lists:
        yield lists[event.name]
    else:
        for child in event.cpu_children:
            yield from reached(child, lists)


def on_cuda(probers: list[Prober]) -> list[str]:
    """Trace which of the listed operators each form calls. A policy is the form's own if that call is its last."""
    lists = cuda_lists()
    calls = [
        (index, prober, prober.copied(sample)) for index, prober in enumerate(probers) for sample in prober.samples
    ]
    with torch.autograd.profiler.profile() as profile:  # type: ignore[no-untyped-call]
        for index, prober, given in calls:
            with torch.autograd.profiler.record_function(f"form {index}"):
                attempt(prober.form, given)
    policies: dict[int, str] = {}
    for event in profile.function_events:
        if event.name.startswith("form "):
            found = list(reached(event, lists))
            if len(found) == 1 and event.cpu_children[-1].name in lists:
                policy = found[0]
            else:
                policy = UNKNOWN if LOWER in found else PARTLY if found else NONE
            index = int(event.name.split()[1])
            policies[index] = weaker(policies.get(index, policy), policy)
    return [policies[index] for index in range(len(probers))]
