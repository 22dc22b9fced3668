"""Ask real PyTorch about each probe in ../testdata, or in the files named, and print the questions and answers as JSON."""

from __future__ import annotations

import contextlib
import functools
import json
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any

import torch
from spellings import Line, alternatives, options, read_lines, without_options

PRELUDE = """\
import torch
from torch import nn, distributions as D
from torch.nn import functional as F
def write(tensor):
    tensor.detach().unsqueeze(0)[:0].zero_()
def watch(tensor):
    return (torch.ones((), requires_grad=True) * tensor.detach()).sum()
"""
# The errors by which a backward answers yes.
FAILURES = ("modified by an inplace operation", "a second time", "has been modified inplace")
REFUSALS = (RuntimeError, TypeError, ValueError, IndexError, AssertionError, NotImplementedError)


@functools.lru_cache(maxsize=4096)
def compiled(source: str) -> CodeType:
    return compile(source, "probe", "exec")


def run(*sources: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for source in sources:
        exec(compiled(source), names)
    return names


def answer(program: str, body: str) -> bool:
    try:
        return bool(run(program, body).get("answer"))
    except RuntimeError as error:
        if not any(failure in str(error) for failure in FAILURES):
            raise
        return True


def make_input(name: str, *, grad: bool) -> str:
    shape = (4,) * int(name[1:] or 2)
    if name[0] == "i":
        return f"{name} = torch.randint(0, 4, {shape})\n"
    if name[0] == "b":
        return f"{name} = torch.rand({shape}) > -1\n"
    return f"leaf_{name} = torch.rand({shape}, requires_grad={grad})\n{name} = leaf_{name}.clone()\n"


def tensors_in(value: Any, path: str) -> Iterator[tuple[str, torch.Tensor]]:
    if isinstance(value, torch.Tensor):
        yield path, value
    elif isinstance(value, list | tuple):
        for at, member in enumerate(value):
            yield from tensors_in(member, f"{path}[{at}]")


def questions(
    program: str, before: str, call: str, inputs: list[str], trained: list[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the subject and the code of each question about a call."""
    start = before + call
    names = run(program, start)
    results = dict(tensors_in(names["r"], "r"))
    for path in results:
        yield "requires", path, f"{start}answer = {path}.requires_grad"
    sums = [f"{path}.sum()" + ".real" * t.is_complex() for path, t in results.items() if t.requires_grad]
    if not sums:
        return
    start += f"loss = {' + '.join(sums)}\n"
    yield "fails", "", f"{start}loss.backward()"
    if answer(program, f"{start}loss.backward()"):
        return
    yield "frees", "", f"{start}loss.backward()\nloss.backward()"
    for name in trained:
        if name != "m":
            yield "flows", name, f"{start}loss.backward()\nanswer = leaf_{name}.grad is not None"
    for target in [*inputs, *results]:
        yield "saves", target, f"{start}write({target})\nloss.backward()"
    for members in ("parameters", "buffers") if "m" in names else ():
        if list(getattr(names["m"], members)()):
            yield "saves", members, f"{start}for member in m.{members}():\n    write(member)\nloss.backward()"


def memory_questions(program: str, before: str, call: str, inputs: list[str]) -> Iterator[tuple[str, str, str]]:
    results = dict(tensors_in(run(program, before + call)["r"], "r"))
    for name in inputs[:1]:
        yield "mutates", name, f"{before}witness = watch({name})\n{call}witness.backward()"
        for path in results:
            yield "aliases", path, f"{before}{call}witness = watch({name})\nwrite({path})\nwitness.backward()"


def observe(line: Line, text: str) -> dict[str, Any]:
    """Ask everything with a gradient on each input alone, and on all. The module `m` counts as an input."""
    *statements, expression = text.split("; ")
    inputs = list(dict.fromkeys(re.findall(r"""(?<![\w.'"])[xyzib]\d?(?![\w='"])""", text)))
    trainable = [name for name in inputs if name[0] in "xyz"] + ["m"] * text.startswith("m = ")
    program, asked = PRELUDE + line.definitions, []
    for trained in [[name] for name in trainable if len(trainable) > 1] + [trainable]:
        before = "".join(make_input(name, grad=name in trained) for name in inputs)
        freeze = ["m.requires_grad_(False)"] * ("m" in trainable and "m" not in trained)
        call = "\n".join([*statements[:1], *freeze, *statements[1:], f"r = {expression}\n"])
        found = list(questions(program, before, call, inputs, trained))
        if trained is trainable:
            found += memory_questions(program, before, call, inputs)
        for kind, subject, body in found:
            label = f"{kind}({subject}) training {'+'.join(trained)}"
            asked.append({"Kind": kind, "Label": label, "Body": body, "Answer": answer(program, body)})
    if not asked:
        raise ValueError("the probe gives no tensor")
    return {"Text": text, "Program": program, "Questions": asked}


def main() -> int:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    paths = [Path(name) for name in sys.argv[1:]] or sorted(Path(__file__).parent.parent.glob("testdata/*.txt"))
    lines, refused = [], False
    for line in (line for path in paths for line in read_lines(path)):
        probes = []
        for text in alternatives(line.text):
            try:
                probes.append(observe(line, without_options(text)))
            except REFUSALS as error:
                print(f"{line.place}: {text}: {error}", file=sys.stderr)
                refused = True
                continue
            for variant in options(text, run(PRELUDE + line.definitions)):
                with contextlib.suppress(*REFUSALS):  # the value does not suit this call
                    probes.append(observe(line, variant))
        lines.append({"Place": line.place, "Misses": line.misses, "Probes": probes})
    json.dump(lines, sys.stdout)
    return int(refused)


if __name__ == "__main__":
    sys.exit(main())
