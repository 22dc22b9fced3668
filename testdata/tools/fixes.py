"""Apply gradvet's fixes to the random programs that crash, and run the results in PyTorch (see docs/testing.md)."""

from __future__ import annotations

import argparse
import contextlib
import difflib
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from agreement import Comparison
from findings import CheckError
from verdicts import CLEAN, Oracle, Verdict, flags_of, run

UNFIXED, MENDED = "no fix", "mended"
CRASHES, BROKEN, UNTRAINED = "still crashes", "crashes with flags that were fine", "a parameter loses its gradient"


@contextlib.contextmanager
def optimized_parameters() -> Iterator[list[Any]]:
    """Collect what the optimizers are given. A parameter is known by its position, which no fix changes."""
    import torch

    parameters: list[Any] = []
    add_group = torch.optim.Optimizer.add_param_group

    def add(optimizer: Any, group: dict[str, Any]) -> None:
        add_group(optimizer, group)
        parameters.extend(optimizer.param_groups[-1]["params"])

    with mock.patch.object(torch.optim.Optimizer, "add_param_group", add):
        yield parameters


def leaves_below(loss: Any) -> set[int]:
    """Return the ids of the leaves in a loss's graph, without running it."""
    seen, pending = set(), [loss.grad_fn]
    while pending:
        if (node := pending.pop()) is not None and node not in seen:
            seen.add(node)
            pending.extend(below for below, _ in node.next_functions)
    return {id(node.variable) for node in seen if hasattr(node, "variable")}


def tolerating_leaf_writes() -> Any:
    """Return a mode that makes under no_grad each write that PyTorch refuses."""
    import torch

    class Tolerant(torch.overrides.TorchFunctionMode):  # type: ignore[misc, unused-ignore]
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            try:
                return func(*args, **kwargs or {})
            except RuntimeError:
                with torch.no_grad():
                    return func(*args, **kwargs or {})

    return Tolerant()


def with_a_path(source: str, arguments: list[str]) -> set[int]:
    """Return the parameters that some loss depends on. Graphs are walked and not run, so the crash hides none."""
    import torch
    import torch.utils.checkpoint

    reached: set[int] = set()

    def checkpoint(function: Callable[[Any], Any], given: Any, use_reentrant: bool = True) -> Any:
        with torch.set_grad_enabled(torch.is_grad_enabled() and (given.requires_grad or not use_reentrant)):
            return function(given)

    with (
        optimized_parameters() as parameters,
        tolerating_leaf_writes(),
        mock.patch.object(torch.Tensor, "backward", lambda loss, **_: reached.update(leaves_below(loss))),
        mock.patch.object(torch.autograd, "grad"),
        mock.patch.object(torch.utils.checkpoint, "checkpoint", checkpoint),
        mock.patch.object(torch.nn.parallel.DistributedDataParallel, "forward", lambda ddp, x: ddp.module(x)),
    ):
        run(source, arguments)
    return {position for position, parameter in enumerate(parameters) if id(parameter) in reached}


def with_a_gradient(source: str, arguments: list[str]) -> set[int] | None:
    """Return the parameters that get a gradient, or None if the program raises."""
    import torch

    trained: set[int] = set()
    real_backward = torch.Tensor.backward

    def backward(loss: Any, **options: Any) -> None:
        real_backward(loss, **options)
        trained.update(position for position, parameter in enumerate(parameters) if parameter.grad is not None)

    with optimized_parameters() as parameters, mock.patch.object(torch.Tensor, "backward", backward):
        return trained if run(source, arguments) == CLEAN else None


def judge(source: str, verdict: Verdict, fixed: str) -> str:
    """A program that crashes as shipped must then run as shipped; any other with a flag that made it crash."""
    if fixed == source:
        return UNFIXED
    now_run = set()
    for changed, outcome in verdict.items():
        if len(changed) > 1:
            continue  # gradvet does not look at these
        arguments = [word for flag in flags_of(source) if flag.name in changed for word in flag.change]
        trained = with_a_gradient(fixed, arguments)
        if trained is None and outcome == CLEAN:
            return BROKEN
        if trained is not None and not with_a_path(source, arguments) <= trained:
            return UNTRAINED
        if trained is not None and outcome != CLEAN:
            now_run.add(changed)
    return MENDED if (() in now_run if verdict[()] != CLEAN else now_run) else CRASHES


def apply_fixes(comparison: Comparison, source: str) -> str:
    program = comparison.scratch / "main.py"
    program.write_text(source)
    command = [comparison.binary, "check", "--isolated", "--fix", "--unsafe-fixes", *comparison.options, str(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    if done.returncode not in (0, 1):
        raise CheckError(f"gradvet exited {done.returncode}: {done.stderr[:1500]}")
    return program.read_text()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300, help="how many programs, crashing or not")
    parser.add_argument("--show", type=int, default=1, help="programs to print for each kind of failure")
    parser.add_argument("--verdicts", type=Path, help="a file that keeps PyTorch's verdicts between runs")
    parser.add_argument("--fixed", type=float, default=0.25, help="share of the crashing programs that must get a fix")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    outcomes: Counter[str] = Counter()
    seeds: dict[str, list[int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(args.binary, Oracle(args.verdicts), Path(scratch))
        for seed in range(args.first, args.first + args.count):
            source, verdict = comparison.program(seed)
            if all(outcome == CLEAN or len(changed) > 1 for changed, outcome in verdict.items()):
                continue
            fixed = apply_fixes(comparison, source)
            outcome = judge(source, verdict, fixed)
            outcomes[outcome] += 1
            if outcome in (UNFIXED, MENDED):
                continue
            seeds.setdefault(outcome, []).append(seed)
            if outcomes[outcome] <= args.show:
                print(f"\n# Seed {seed}: {outcome}")
                print("\n".join(difflib.unified_diff(source.splitlines(), fixed.splitlines(), n=1000, lineterm="")))

    changed = outcomes.total() - outcomes[UNFIXED]
    print(f"\n{outcomes.total()} of {args.count} programs crash with at most one flag changed; {changed} get a fix")
    print(f"{outcomes[MENDED]}/{changed} then run, and every parameter that had a path to a loss gets a gradient")
    for outcome, where in sorted(seeds.items()):
        print(f"{len(where):5} {outcome} (seeds {' '.join(map(str, where[:12]))})")
    return int(bool(seeds) or changed < args.fixed * outcomes.total())


if __name__ == "__main__":
    sys.exit(main())
