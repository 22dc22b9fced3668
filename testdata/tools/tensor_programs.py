"""Write a random training program that may have a fault of dtype or shape. PyTorch has the last word on whether it does."""

from __future__ import annotations

from collections.abc import Sequence

import vocabulary as words
from programs import Writer

IMPORTS = """\
import argparse

import torch
import torch.nn.functional as F
from torch import nn
"""
WIDTHS = (4, 6, 8, 12, 16)
ELEMENTWISE = (
    "F.relu(x)",
    "torch.tanh(x)",
    "x * 0.5 + 1",
    "F.gelu(x) + x",
    "F.dropout(x, 0.1)",
    "x.clamp(min=0)",
    "x * (x > 0)",
    "x / (x.abs().amax(-1, keepdim=True) + 1)",
    "x - x.mean()",
    "x.softmax(-1)",
    "x * torch.tensor(2.0, dtype=torch.float64)",
    "torch.where(x > 0, x, 0.0)",
)
# Each pair is a step that works on a tensor of any shape, and the same step with a slip.
SLIPS = (
    ("x.masked_fill(x < 0, 0)", "x.masked_fill((x < 0).float(), 0)"),
    ("x * (~(x > 1))", "x * (1 - (x > 1))"),
    ("x * torch.ones(x.shape[-1])", "x * torch.ones(x.shape[-1], dtype=torch.float64)"),
    ("x + torch.zeros(x.size(-1))", "x + torch.zeros(x.size(-1) + 1)"),
    ("x[..., torch.arange(x.shape[-1])]", "x[..., torch.arange(x.shape[-1]).float()]"),
    ("x + (x > 0).float().mean()", "x + (x > 0).mean()"),
    ("x + torch.ones(1).mul_(0.5)", "x + torch.tensor([1]).mul_(0.5)"),
    ("x.gather(-1, x.argsort(-1))", "x.gather(-1, x.argmax(-1))"),
    ("x - x.mean(-1, keepdim=True)", "x - x.mean(-1)"),
    ("torch.cat(x.chunk(2, -1), -1)", "torch.cat(x.chunk(2, -1), 0)"),
    ("x.half().masked_fill(x < 0, -1e4).float()", "x.half().masked_fill(x < 0, -1e9).float()"),
    ("torch.stack([x, x]).sum(0)", "torch.stack([x, x]).sum(-1)"),
    ("x.double().exp().float()", "x.double().exp()"),
)


class TensorWriter(Writer):
    """Writes a network as a chain of steps, and keeps the sizes after the batch that each step should give."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.risk = self.random.choice((0.02, 0.05, 0.1))
        self.tests = [test for flag in self.flags for test in flag.tests]
        self.layers: list[str] = []
        self.steps: list[str] = []
        self.sizes: list[int] = []

    def slip(self, right: object, *wrong: object) -> str:
        """Return the right text or, now and then, a wrong one; perhaps only under a flag."""
        if not self.chance(self.risk):
            return str(right)
        other = self.random.choice(wrong)
        if self.tests and self.chance(0.4):
            return f"({other} if {self.pick(self.tests)} else {right})"
        return str(other)

    def width(self, right: int) -> str:
        return self.slip(right, right * 2, right + 1)

    def layer(self, constructor: str) -> str:
        name = f"self.{self.name('layer')}"
        self.layers.append(f"{name} = {constructor}")
        return name

    def apply(self, constructor: str) -> None:
        self.steps.append(f"x = {self.layer(constructor)}(x)")

    def anywhere(self) -> None:
        for _ in range(self.random.randint(0, 2)):
            step = self.pick(ELEMENTWISE) if self.chance(0.4) else self.slip(*self.random.choice(SLIPS))
            self.steps.append(f"x = {step}")

    def dense(self) -> None:
        has, gives = self.sizes[-1], self.random.choice(WIDTHS)
        linear = f"nn.Linear({self.width(has)}, {gives})"
        match self.random.randrange(6):
            case 0:
                self.apply(f"nn.Sequential({linear}, nn.ReLU(), nn.Linear({self.width(gives)}, {gives}))")
            case 1:
                self.steps.append(f"x = torch.cat([x, {self.layer(linear)}(x)], dim={self.slip(-1, 0)})")
                gives += has
            case 2:
                self.steps.append(f"x = x + {self.layer(f'nn.Linear({has}, {self.width(has)})')}(x)")
                gives = has
            case 3:
                blocks = self.layer(f"nn.ModuleList([nn.Linear({has}, {self.width(has)}) for _ in range(2)])")
                self.steps += [f"for block in {blocks}:", "    x = block(x).relu()"]
                gives = has
            case 4:
                weight = self.slip(f"torch.randn({has}, {gives})", f"torch.randn({gives}, {has})")
                self.steps.append(f"x = x @ {self.layer(f'nn.Parameter({weight})')}")
            case _:
                self.apply(linear)
        self.sizes[-1] = gives
        if self.chance(0.3):
            norm = "BatchNorm1d" if len(self.sizes) == 1 and self.chance(0.5) else "LayerNorm"
            self.apply(f"nn.{norm}({self.width(gives)})")

    def convolve(self) -> None:
        (has, side, _), gives = self.sizes, self.random.choice(WIDTHS)
        stride, padding = self.random.choice(((1, 1), (1, 0), (2, 1))) if side > 4 else (1, 1)
        self.apply(f"nn.Conv2d({self.width(has)}, {gives}, 3, stride={stride}, padding={padding})")
        side = (side + 2 * padding - 3) // stride + 1
        if self.chance(0.4):
            self.apply(self.pick(("nn.BatchNorm2d({})", "nn.GroupNorm(1, {})")).format(self.width(gives)))
        if side > 4 and self.chance(0.4):
            self.steps.append(f"x = F.{self.pick(('max', 'avg'))}_pool2d(x, 2)")
            side //= 2
        self.sizes = [gives, side, side]

    def attend(self) -> None:
        length, width = self.sizes
        scores = self.slip("x @ x.transpose(1, 2)", "x @ x")
        mask = f"torch.ones({self.width(length)}, {length}).triu(1)"
        self.steps.append(f"scores = ({scores}).masked_fill({self.slip(f'{mask}.bool()', mask)}, -1e4)")
        self.steps.append("x = scores.softmax(-1) @ x")
        if self.chance(0.5):
            self.steps.append(f"heads = x.view(x.size(0), {length}, 2, -1).transpose(1, 2).contiguous()")
            merged = self.slip("heads.transpose(1, 2).contiguous()", "heads.transpose(1, 2)")
            self.steps.append(f"x = {merged}.view(-1, {length}, {width})")

    def flatten(self) -> None:
        count = self.sizes[0] * self.sizes[1] * (self.sizes[2] if len(self.sizes) > 2 else 1)
        pooled = ("x.mean(1)", self.sizes[1]) if len(self.sizes) == 2 else ("x.mean((2, 3))", self.sizes[0])
        flat = ("x.flatten(1)", "x.reshape(x.size(0), -1)", f"x.reshape(-1, {self.width(count)})")
        step, width = pooled if self.chance(0.4) else (self.pick(flat), count)
        self.steps.append(f"x = {step}")
        self.sizes = [width]

    def network(self, batch: int) -> str:
        """Write the steps up to a vector for each example, and return the input."""
        kind = self.pick(("rows", "images", "tokens"))
        sizes = {"rows": [self.random.choice(WIDTHS)], "images": [3, 10, 10], "tokens": [5, 8]}[kind]
        self.sizes = [*sizes]
        if kind == "tokens":
            self.apply("nn.Embedding(10, 8)")
        stages = {"rows": [self.dense], "images": [self.convolve], "tokens": [self.dense, self.attend]}[kind]
        for stage in self.random.choices(stages, k=self.random.randint(1, 3)):
            stage()
            self.anywhere()
        if kind != "rows":
            self.flatten()
        if kind == "tokens":
            tokens = f"torch.randint(0, 10, ({batch}, 5))"
            return self.slip(tokens, f"{tokens}.float()")
        data = f"torch.randn({batch}, {', '.join(map(str, sizes))})"
        return self.slip(data, f"{data}.double()", f"{data}.long()", f"{data}[0]")

    def objective(self, batch: int) -> tuple[int, str]:
        """Return the number of outputs, and the loss of `out`."""
        labels, values = f"torch.randint(0, 2, ({batch},))", f"torch.rand({batch}, 1)"
        choices: Sequence[tuple[int, str, str, Sequence[str]]] = (
            (3, "F.cross_entropy(out, {})", labels, (f"{labels}.float()", f"{labels}[:, None]", f"{labels}[1:]")),
            (3, "nn.NLLLoss()(out.log_softmax(1), {})", labels, (f"{labels}.int()", f"{labels}.view(-1, 1)")),
            (2, "nn.CrossEntropyLoss()(out, {})", f"F.one_hot({labels}, 2).float()", (f"F.one_hot({labels}, 2)",)),
            (1, "F.mse_loss(out, {})", values, (f"{values}.double()", f"{values}.long()", f"{values}[1:]")),
            (1, "nn.BCEWithLogitsLoss()(out, {})", values, (f"{values}.long()", f"{values}.squeeze(1)")),
            (1, "nn.BCELoss()(out.sigmoid(), {})", f"torch.full(({batch}, 1), 1.0)", (f"torch.full(({batch}, 1), 1)",)),
            (2, "{}", "(out - 1).square().mean()", ("(out - 1).square().mean(0)",)),
        )
        outputs, loss, right, wrong = self.random.choice(choices)
        return outputs, loss.format(self.slip(right, *wrong))

    def program(self) -> str:
        batch = self.random.choice((3, 7))
        data = self.network(batch)
        outputs, loss = self.objective(batch)
        self.apply(f"nn.Linear({self.width(self.sizes[0])}, {outputs})")
        self.emit(IMPORTS)
        self.emit("parser = argparse.ArgumentParser()")
        for flag in self.flags:
            self.emit(f"parser.add_argument({flag.declaration})")
        self.emit("args = parser.parse_args()\n")
        with self.block("class Net(nn.Module)"):
            for header, lines in (
                ("def __init__(self)", ["super().__init__()", *self.layers]),
                ("def forward(self, x)", [*self.steps, "return x"]),
            ):
                with self.block(header):
                    for line in lines:
                        self.emit(line)
                self.emit()
        self.emit(f"net = {self.slip('Net()', 'Net().double()', 'Net().bfloat16()')}")
        self.emit(f"opt = torch.optim.{self.pick(words.OPTIMIZERS).format('net.parameters()')}")
        with self.block("for step in range(2)"):
            self.emit(f"batch = {data}")
            lowers = self.chance(0.15)
            with self.block('with torch.autocast("cpu")' if lowers else None):
                self.emit("out = net(batch)")
            if lowers:
                self.emit(f"out = {self.slip('out.float()', 'out')}")
            for line in (f"loss = {loss}", "opt.zero_grad()", "loss.backward()", "opt.step()"):
                self.emit(line)
        return "\n".join(self.lines) + "\n"


def generate(seed: str) -> str:
    return TensorWriter(seed).program()
