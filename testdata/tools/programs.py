"""Write a random training program. It aims only roughly at a crash or a clean run: PyTorch has the last word."""

from __future__ import annotations

import itertools
import random
import string
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import vocabulary as words

IMPORTS = """\
import argparse
import collections

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.checkpoint import checkpoint
"""


@dataclass
class Scope:
    """The names that a statement may use."""

    tracked: list[str] = field(default_factory=list)  # tensors that should have a graph
    plain: list[str] = field(default_factory=list)
    spent: list[str] = field(default_factory=list)  # tensors whose graph a backward may have freed
    nets: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    mask: str = "torch.eye(4).bool()"
    index: str = "torch.arange(4)"

    def nested(self) -> Scope:
        return replace(self, tracked=[*self.tracked], plain=[*self.plain], spent=[*self.spent])


class Writer:
    """Writes one program."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.depth = 0
        self.numbers = itertools.count(1)
        self.risk = self.random.choice((0.05, 0.15, 0.3))  # how often a precaution is left out
        self.distributed = self.chance(0.25)
        self.flags = self.random.sample(words.FLAGS, self.random.choice((0, 0, 1, 1, 1, 2)))
        self.accumulates = self.chance(0.15)
        self.helpers: list[str] = []
        self.optimizers: list[str] = []
        self.leaves: list[str] = []
        self.heads: list[str] = []
        self.stores: dict[str, words.Store] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, options: Sequence[str]) -> str:
        return self.random.choice(options)

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def emit(self, line: str = "") -> None:
        self.lines.append("    " * self.depth + line if line else "")

    @contextmanager
    def block(self, header: str | None) -> Iterator[None]:
        """Indent below a header, if there is one."""
        if header:
            self.emit(header + ":")
        self.depth += bool(header)
        yield
        self.depth -= bool(header)

    def sometimes_if(self, scope: Scope, probability: float) -> str | None:
        return f"if {self.pick(scope.tests)}" if scope.tests and self.chance(probability) else None

    # Expressions

    def operand(self, scope: Scope, *, tracked: bool) -> str:
        if scope.spent and self.chance(0.3):
            if self.chance(self.risk):
                return self.pick(scope.spent)
            if not tracked:
                return self.pick(scope.spent) + ".detach()"
        if tracked and scope.tracked:
            return self.pick(scope.tracked[-2:])
        return self.pick(scope.tracked + scope.plain)

    def fill(self, template: str, scope: Scope, **given: str) -> str:
        holes: dict[str, Callable[[], str]] = {
            "x": lambda: self.operand(scope, tracked=True),
            "y": lambda: self.operand(scope, tracked=False),
            "m": lambda: scope.mask,
            "i": lambda: scope.index,
            "net": lambda: self.pick(scope.nets),
        }
        for _, hole, _, _ in string.Formatter().parse(template):
            if hole and hole not in given:
                given[hole] = holes[hole]()
        return template.format(**given)

    def call(self, module: str, argument: str, *, checkpoints: float) -> str:
        if self.chance(checkpoints):
            return f"checkpoint({module}, {argument}{self.pick(words.CHECKPOINT_OPTIONS)})"
        return f"{module}({argument})"

    def expression(self, scope: Scope) -> str:
        if scope.nets and self.chance(0.2):
            return self.call(self.pick(scope.nets), self.operand(scope, tracked=True), checkpoints=0.15)
        if self.helpers and self.chance(0.25):
            return self.fill(self.pick(self.helpers) + "({x}, {y})", scope)
        group = self.random.choices((words.SAVING, words.LINEAR, words.VIEWS), (5, 3, 2))[0]
        return self.fill(self.pick(group), scope)

    # Statements

    def define(self, scope: Scope, value: str, *, tracked: bool = True) -> str:
        name = self.name("t")
        self.emit(f"{name} = {value}")
        (scope.tracked if tracked else scope.plain).append(name)
        return name

    def compute(self, scope: Scope) -> None:
        self.define(scope, self.expression(scope))

    def cut(self, scope: Scope) -> None:
        if self.chance(0.6):
            self.define(scope, self.fill(self.pick(words.CUTS), scope), tracked=False)
            return
        with self.block("with torch.no_grad()"):
            self.define(scope, self.expression(scope), tracked=False)

    def write(self, scope: Scope) -> None:
        template = self.pick([write for write in words.WRITES if scope.mask.isidentifier() or write[1] not in "mi"])
        if self.chance(2 * self.risk):
            target = self.pick(scope.tracked + scope.plain)
        else:
            target = self.define(scope, self.fill(self.pick(words.LINEAR), scope))
        with self.block("with torch.no_grad()" if self.chance(0.15) else None):
            self.emit(self.fill(template, scope, x=target))

    def update(self, scope: Scope) -> None:
        """Rebind a name in a branch or a loop."""
        target = self.operand(scope, tracked=True)
        header = self.sometimes_if(scope, 0.8) or f"for _ in range({self.random.randint(1, 3)})"
        for arm in [header, "else"] if header.startswith("if") and self.chance(0.4) else [header]:
            with self.block(arm):
                inner = scope.nested()
                self.statements(inner, self.random.randint(0, 1))
                self.emit(f"{target} = {self.expression(inner)}")

    def statements(self, scope: Scope, count: int) -> None:
        kinds = (self.compute, self.write, self.cut, self.update)
        for kind in self.random.choices(kinds, (6, 2, 1, 2 if self.depth < 4 else 0), k=count):
            kind(scope)

    # Definitions

    def helper(self, tests: list[str]) -> None:
        name = self.name("helper")
        scope = Scope(tracked=["a"], plain=["b"], tests=tests)
        with self.block(f"def {name}(a, b)"):
            self.statements(scope, self.random.randint(0, 2))
            self.emit(f"return {self.expression(scope)}")
        self.emit()
        self.helpers.append(name)

    def module_class(self, tests: list[str], *, head: bool) -> str:
        name = self.name("Net")
        layers = {f"self.{self.name('layer')}": self.pick(words.LAYERS) for _ in range(self.random.randint(1, 2))}
        if self.chance(0.5):
            layers["self.act"] = self.pick(words.ACTIVATIONS)
        store = self.random.choice(words.STORES) if self.chance(0.15) else None
        with self.block(f"class {name}(nn.Module)"):
            with self.block("def __init__(self)"):
                self.emit("super().__init__()")
                for attribute, layer in (layers | ({"self.head": "nn.Linear(4, 4)"} if head else {})).items():
                    self.emit(f"{attribute} = {layer}")
                self.emit('self.register_buffer("scale", torch.ones(4, 4))')
                if store:
                    self.emit(store.create.format(s="self.state"))
            self.emit()
            with self.block("def forward(self, x)"):
                self.forward(Scope(tracked=["x"], plain=["self.scale"], tests=tests), list(layers), store)
        self.emit()
        return name

    def forward(self, scope: Scope, layers: list[str], store: words.Store | None) -> None:
        repeated = [self.pick(layers)] if self.chance(0.3) else []
        for position, layer in enumerate(layers + repeated):
            checkpoints = (0.4 if self.distributed else 0.1) if position else 0
            self.define(scope, self.call(layer, scope.tracked[-1], checkpoints=checkpoints))
            self.statements(scope, self.random.choice((0, 0, 1)))
        if store:
            self.define(scope, f"{scope.tracked[-1]} + {store.read.format(s='self.state')}")
            self.keep(scope, "self.state", store)
        self.emit(f"return {scope.tracked[-1]}")

    def keep(self, scope: Scope, name: str, store: words.Store) -> None:
        value = self.operand(scope, tracked=True)
        self.emit(store.write.format(s=name, x=value if self.chance(2 * self.risk) else value + ".detach()"))

    # Training

    def build(self, scope: Scope, constructor: str, *, head: bool) -> None:
        net = self.name("net")
        self.emit(f"{net} = {constructor}")
        wrapped = self.distributed and not scope.nets
        if scope.nets and self.chance(0.2):
            self.emit(f"{net}.requires_grad_(False)")
        else:
            if wrapped:
                self.emit(f"{net} = DistributedDataParallel({net}{self.pick(words.DDP_OPTIONS)})")
            self.add_optimizer(f"{net}.parameters()")
        scope.nets.append(net)
        if head:
            self.heads.append(f"{net}.module.head" if wrapped else f"{net}.head")

    def add_optimizer(self, parameters: str) -> None:
        self.optimizers.append(self.name("opt"))
        self.emit(f"{self.optimizers[-1]} = torch.optim.{self.pick(words.OPTIMIZERS).format(parameters)}")

    def prepare(self, scope: Scope) -> None:
        """Create what lives through every iteration."""
        self.emit("mask = torch.rand(4, 4) > 0.5")
        self.emit("index = torch.randint(0, 4, (4,))")
        self.define(scope, "torch.randn(4, 4)", tracked=False)
        if self.chance(0.35):
            leaf = self.pick(("torch.randn(4, 4, requires_grad=True)", "nn.Parameter(torch.randn(4, 4))"))
            self.leaves.append(self.define(scope, leaf, tracked=False))
            self.add_optimizer(f"[{self.leaves[-1]}]")
        if self.chance(0.15):
            template = self.pick((*words.LINEAR, *words.SAVING[:6]) if self.leaves else ("{net}({x})",))
            with self.block(None if self.chance(2 * self.risk) else "with torch.no_grad()"):
                self.define(scope, self.fill(template, scope, x=scope.plain[-1]), tracked=False)
        for _ in range(self.random.choice((0, 0, 1, 1, 2))):
            name, store = self.name("store"), self.random.choice(words.STORES)
            self.stores[name] = store
            self.emit(store.create.format(s=name))

    def backward(self, scope: Scope, loss: str, *, last: bool) -> None:
        retain = not last and self.chance(0.4)
        option = (
            self.pick(("retain_graph=True", *(f"retain_graph={test}" for test in scope.tests[:1]))) if retain else ""
        )
        if not last and not self.distributed and self.chance(0.15):
            inputs = f"list({scope.nets[0]}.parameters())"
            self.emit(f"torch.autograd.grad({loss}, {inputs}, allow_unused=True, {option or 'create_graph=False'})")
        else:
            with self.block(None if last else self.sometimes_if(scope, 0.3)):
                self.emit(self.pick(("{}.backward({})",) * 3 + ("({} / 2).backward({})",)).format(loss, option))
        if not retain:
            scope.spent += scope.tracked
            scope.tracked = []

    def step(self, optimizers: list[str]) -> None:
        with self.block("if (step + 1) % args.accum == 0" if self.accumulates else None):
            for optimizer in optimizers:
                self.emit(f"{optimizer}.step()")
                self.emit(f"{optimizer}.zero_grad()")

    def disturb(self, scope: Scope) -> None:
        """Write something that is harmless after a backward, and may not be before one."""
        with self.block(self.sometimes_if(scope, 0.4)):
            if self.chance(0.3):
                self.step([self.pick(self.optimizers)])
                return
            if self.chance(0.3):
                self.emit(self.fill(self.pick(words.HARMLESS), scope))
                return
            with self.block(None if self.chance(self.risk) else "with torch.no_grad()"):
                if self.leaves and self.chance(0.6):
                    gather = ["dist.all_gather([{x}], torch.ones(4, 4))"] * 8 * self.distributed
                    self.emit(self.fill(self.pick([*words.WRITES, *gather]), scope, x=self.leaves[0]))
                    return
                with self.block(f"for p in {self.pick(scope.nets)}.parameters()"):
                    self.emit(self.pick(words.PARAMETER_WRITES))

    def phase(self, scope: Scope, *, first: bool, last: bool) -> None:
        """Write a forward pass with its backward."""
        if first or not scope.tracked or self.chance(0.4):
            net = scope.nets[0] if first else self.pick(scope.nets)
            self.define(scope, f"{net}({self.operand(scope, tracked=False)})")
        for head in self.heads:
            self.define(scope, f"{head}({scope.tracked[-1]})")
        for name, store in self.stores.items():
            if self.chance(0.6):
                self.define(scope, f"{scope.tracked[-1]} {self.pick('++*')} {store.read.format(s=name)}")
        self.statements(scope, self.random.randint(0, 3))
        for name, store in self.stores.items():
            if first:
                self.keep(scope, name, store)
        loss = self.name("loss")
        self.emit(f"{loss} = {self.fill(self.pick(words.LOSSES), scope, x=scope.tracked[-1])}")
        if self.chance(0.3):
            with self.block(self.sometimes_if(scope, 0.6)):
                self.emit(
                    self.pick(("{0} = {0} + {1}", "{0} += {1}")).format(loss, self.fill(self.pick(words.LOSSES), scope))
                )
        if self.chance(self.risk):
            self.disturb(scope)
        self.backward(scope, loss, last=last)
        if last or self.chance(0.3):
            self.step(self.optimizers if last else [self.pick(self.optimizers)])

    def iteration(self, scope: Scope) -> None:
        scope.plain.append("batch")
        phases = self.random.choice((1, 1, 2, 2, 3))
        for number in range(phases):
            self.phase(scope, first=number == 0, last=number == phases - 1)
        if self.chance(0.4):
            self.disturb(scope)
        for name, store in self.stores.items():
            if self.chance(0.5):
                synced = "if (step + 1) % args.accum == 0" if self.accumulates else None
                with self.block(synced or self.sometimes_if(scope, 0.6)):
                    self.emit(store.clear.format(s=name))

    def train(self, scope: Scope, constructors: list[tuple[str, bool]]) -> None:
        if self.distributed:
            self.emit('dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)')
        for constructor, head in constructors:
            self.build(scope, constructor, head=head)
        self.prepare(scope)
        if self.chance(0.2):
            scope.tests = [*scope.tests, self.pick(("step % 2 == 0", "step % 2 == 1", "step > 0", "step == 0"))]
        over_batches = self.chance(0.5)
        with self.block(
            "for step, batch in enumerate(torch.randn(4, 4, 4))" if over_batches else "for step in range(4)"
        ):
            if not over_batches:
                self.emit("batch = torch.randn(4, 4)")
            self.iteration(scope)

    def constructor(self, tests: list[str]) -> tuple[str, bool]:
        """Return a call that makes a module, and whether that has a head which its forward does not use."""
        if self.chance(0.8 if self.distributed else 0.4):
            head = self.chance(0.2)
            return self.module_class(tests, head=head) + "()", head
        layers = [self.pick(words.LAYERS), self.pick(words.ACTIVATIONS), self.pick(words.LAYERS)]
        return self.pick((layers[0], f"nn.Sequential({', '.join(layers[: self.random.randint(2, 3)])})")), False

    def program(self) -> str:
        self.emit(IMPORTS)
        self.emit("parser = argparse.ArgumentParser()")
        for flag in self.flags + [words.ACCUMULATE] * self.accumulates:
            self.emit(f"parser.add_argument({flag.declaration})")
        self.emit("args = parser.parse_args()\n")
        tests = [test for flag in self.flags for test in flag.tests]
        for _ in range(self.random.choice((0, 0, 1, 2))):
            self.helper(tests)
        constructors = [self.constructor(tests) for _ in range(self.random.randint(1, 2))]
        in_function = self.chance(0.6)
        with self.block("def main()" if in_function else None):
            self.train(Scope(tests=tests, mask="mask", index="index"), constructors)
        if in_function:
            self.emit('\nif __name__ == "__main__":\n    main()')
        return "\n".join(self.lines) + "\n"


def generate(seed: str) -> str:
    return Writer(seed).program()
