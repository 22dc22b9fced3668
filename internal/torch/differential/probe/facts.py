"""Print random calls, each with the dtype, shape and contiguity of its result under real PyTorch, or with its error."""

from __future__ import annotations

import argparse
import json
import random
import re
import sys
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "optable" / "probe"
sys.path.append(str(SAMPLES))
from samples import Form, read_forms  # type: ignore[import-not-found]  # noqa: E402

SIZES = (1, 2, 2, 3, 3, 4, 6)
DTYPES = ("float32",) * 4 + ("float64", "float16", "bfloat16", "int64", "int64", "int32", "uint8", "bool")
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"}
OPERATORS |= {"matmul": "@", "and": "&", "or": "|", "xor": "^", "eq": "==", "lt": "<", "ge": ">="}


class Speller:
    """Fills the holes of one line."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.latest: list[int] = []

    def hidden(self, text: str, probability: float) -> str:
        """Sometimes pass a value through a function that gradvet cannot follow."""
        return f"somewhere.same({text})" if self.random.random() < probability else text

    def sizes(self, rank: str) -> list[int]:
        return self.random.choices(SIZES, k=int(rank) if rank else self.random.choice((0, 1, 1, 2, 2, 2, 3, 3, 4)))

    def near(self) -> list[int]:
        """Return the latest shape, or one that differs a little."""
        sizes = [self.random.choice((1, 1, 2, 3)) if self.random.random() < 0.12 else size for size in self.latest]
        return self.random.choices((sizes, sizes[1:], sizes[:-1], [*sizes, 1]), (12, 1, 1, 1))[0]

    def tensor(self, maker: str, sizes: list[int]) -> str:
        order, layout = list(range(len(sizes))), self.random.random()
        if layout < 0.3 and len(sizes) > 1:
            order = [0, 2, 3, 1] if layout < 0.1 and len(sizes) == 4 else self.random.sample(order, len(order))
        stored = ", ".join(self.hidden(str(sizes[axis]), 0.03) for axis in order)
        text = maker.format(f"[{stored}]")
        if order != sorted(order):
            text += f".permute({[order.index(axis) for axis in range(len(order))]})"
        return self.hidden(text, 0.08)

    def hole(self, kind: str, rank: str) -> str:
        if kind == "x":
            self.latest = self.sizes(rank)
            return self.tensor("torch.rand({})", self.latest)
        makers = {"y": "torch.rand({})", "i": "torch.zeros({}, dtype=torch.long)", "m": "(torch.rand({}) > 0)"}
        if kind in makers:
            return self.tensor(makers[kind], self.sizes(rank) if rank else self.near())
        if kind == "c":
            fits = -len(self.latest) <= int(rank) < len(self.latest) and self.random.random() < 0.85
            return str(self.latest[int(rank)] if fits else 2)
        if kind == "s":
            return ", ".join(str(self.random.choice((*SIZES, -1, -1))) for _ in self.sizes(rank) or [1])
        if kind == "t":
            return "torch." + self.random.choice(DTYPES)
        values = {"d": (0, 0, 1, 1, 2, 3, -1, -1, -2, -3), "n": SIZES, "k": (1, 2, 3), "b": (True, False)}[kind]
        return self.hidden(str(self.random.choice(values)), 0.03)

    def line(self, text: str) -> str:
        text = re.sub(r"\{([^{}]*)\}", lambda match: self.random.choice(match[1].split("|")), text)
        return re.sub(r"\$([a-z])(-?\d?)", lambda match: self.hole(match[1], match[2]), text)

    def sample(self, form: Form) -> str | None:
        """Spell a sample of the operator table with other dtypes."""
        rank, usual = self.random.choice((1, 2, 2, 3, 4)), self.random.choice(DTYPES)

        def tensor(match: re.Match[str]) -> str:
            dtype = {"x": usual, "i": "int64", "m": "bool"}[match[1]]
            dtype = self.random.choice(DTYPES) if self.random.random() < 0.25 else dtype
            return self.hidden(f"torch.ones({[4] * int(match[2] or rank)}, dtype=torch.{dtype})", 0.05)

        sample = self.random.choice(form.samples)
        given = {name: re.sub(r"\b([xim])(\d?)\b", tensor, text) for name, text in sample.items()}
        given = {name: re.sub(r"\binf\b", "float('inf')", text) for name, text in given.items()}
        words = []
        for name in form.params:
            if name not in given or name in form.keyword_only:
                break
            words.append("*" * (name == form.variadic) + given.pop(name))
        words += [f"{name}={text}" for name, text in given.items()]
        owner, _, name = form.name.rpartition(".")
        if operator := re.fullmatch(rf"__([ri]?)({'|'.join(OPERATORS)})__", name):
            left, right = words[::-1] if operator[1] == "r" else words
            sign = OPERATORS[operator[2]]
            return f"a = {left}; a {sign}= {right}; a" if operator[1] == "i" else f"({left}) {sign} ({right})"
        if name.startswith("_") or name == "cuda":
            return None
        if owner != "Tensor":
            return f"{form.name}({', '.join(words)})"
        is_property = not callable(getattr(torch.Tensor, name))
        return f"({words[0]}).{name}" + ("" if is_property else f"({', '.join(words[1:])})")


def calls(seed: int, count: int) -> Iterator[tuple[str, str]]:
    """Yield each call with the block that it runs in, if any."""
    for line in (HERE.parent / "testdata" / "facts" / "calls.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            speller = Speller(f"{seed} {line}")
            yield from (("", speller.line(line)) for _ in range(count))
    for form in read_forms((SAMPLES / "samples.txt").read_text()):
        speller = Speller(f"{seed} {form.name} {form.when}")
        for number in range(max(1, count // 12)):
            if text := speller.sample(form):
                yield "with torch.autocast('cpu'): " * (number % 3 == 2), text


def observe(block: str, text: str, pick: random.Random) -> dict[str, Any] | None:
    """Run a call. Its code is one line, which leaves the result in `r`."""
    before, _, last = text.rpartition("; ")
    code = f"{block}{before}{'; ' * bool(before)}r = {last}"
    names: dict[str, Any] = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional}
    names["somewhere"] = types.SimpleNamespace(same=lambda value: value)
    try:
        exec(code, names)
    except Exception as error:
        return {"Code": code, "Error": f"{type(error).__name__}: {error}".partition("\n")[0]}
    result = names["r"]
    if isinstance(result, list | tuple) and result:
        index = pick.randrange(len(result))
        code, result = f"{code}[{index}]", result[index]
    if not isinstance(result, torch.Tensor):
        return None
    dtype = str(result.dtype).removeprefix("torch.")
    return {"Code": code, "DType": dtype, "Shape": list(result.shape), "Contiguous": result.is_contiguous()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=36, help="calls for each line")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    # oneDNN refuses other dtypes than the plain kernels do, and takes over half precision only on some processors.
    torch.backends.mkldnn.set_flags(_enabled=False)
    torch.manual_seed(0)
    pick = random.Random(args.seed)
    observed = (observe(block, text, pick) for block, text in dict.fromkeys(calls(args.seed, args.count)))
    json.dump([one for one in observed if one], sys.stdout)


if __name__ == "__main__":
    main()
