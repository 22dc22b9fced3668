"""The snippets that random programs are made of. Every tensor is 4 by 4, so any snippet fits anywhere.

Holes: {x} and {y} are tensors, {m} a mask, {i} a vector of indices, {net} a module.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    """An option of a generated program."""

    name: str
    declaration: str
    change: tuple[str, ...]  # the command line that gives it its other value
    values: tuple[object, object]  # the default, and the other value
    tests: tuple[str, ...]


def switch(name: str, *, default: bool) -> Flag:
    option = f"--no-{name}" if default else f"--{name}"
    declaration = f'"{option}", dest="{name}", action="store_false"' if default else f'"{option}", action="store_true"'
    return Flag(name, declaration, (option,), (default, not default), (f"args.{name}", f"not args.{name}"))


FLAGS = (
    switch("distill", default=False),
    switch("penalty", default=False),
    switch("smooth", default=True),
    Flag(
        "variant",
        '"--variant", choices=["plain", "wide"], default="plain"',
        ("--variant", "wide"),
        ("plain", "wide"),
        ('args.variant == "wide"', 'args.variant != "wide"', 'args.variant == "plain"'),
    ),
    Flag("gamma", '"--gamma", type=float, default=0.0', ("--gamma", "0.5"), (0.0, 0.5), ("args.gamma > 0",)),
)
ACCUMULATE = Flag("accum", '"--accum", type=int, default=1', ("--accum", "2"), (1, 2), ())

SAVING = (
    *("{x}.exp()", "torch.sigmoid({x})", "{x}.tanh()", "F.relu({x})", "F.softmax({x}, dim=-1)", "{x}.abs().sqrt()"),
    *("{x}.sin()", "({x} ** 2)", "F.gelu({x})", "{x}.clamp(-1, 1)", "F.normalize({x}, dim=1)", "F.leaky_relu({x})"),
    *("({x} * 2)", "({x} / 3)", "(0.5 * {x})", "F.dropout({x}, 0.1)", "F.layer_norm({x}, (4,))"),
    *("({x} * {y})", "({x} @ {y})", "({x} / {y})", "torch.maximum({x}, {y})", "F.linear({x}, {y})"),
    *("{x}.masked_fill({m}, 0.0)", "{x}.masked_fill(~{m}, 0.0)", "torch.where({m}, {x}, {y})", "({x} * {m})"),
    *("({x} * {m}.float())", "{x}[{i}]", "{x}.index_select(0, {i})", "({x} - {x}.max(dim=1, keepdim=True).values)"),
    *("({x} / {x}.norm())", 'torch.einsum("ij,jk->ik", {x}, {y})'),
)
LINEAR = (
    *("({x} + {y})", "({x} - {y})", "({x} + 1)", "(1 - {x})", "(-{x})", "{x}.clone()", "{x}.cumsum(0)", "{x}.flip(0)"),
    *("torch.cat([{x}[:2], {y}[2:]])", "torch.stack([{x}, {y}]).mean(0)", "({x} - {x}.mean())"),
    "{x}.double().float()",
)
VIEWS = (
    *("{x}", "{x}.t()", "{x}.T", "{x}.view(4, 4)", "{x}[:, :4]", "{x}.transpose(0, 1)", "{x}.unsqueeze(0)[0]"),
    *("{x}.reshape(4, 4)", "{x}.float()", '{x}.to("cpu")'),
)
CUTS = ("{x}.detach()", "{x}.detach()", "{x}.detach().clone()", "{x}.data", "({x} > 0).float()")
LOSSES = (
    *("{x}.sum()", "{x}.mean()", "{x}.pow(2).mean()", "{x}.norm()", "{x}[0].abs().sum()", "({x} * {y}).sum()"),
    *("F.mse_loss({x}, {y})", "F.l1_loss({x}, {y})", "F.cross_entropy({x}, {i})", "{x}[{m}].sum()"),
    "F.binary_cross_entropy_with_logits({x}, torch.ones(4, 4))",
)
WRITES = (
    *("{x} += {y}", "{x} -= 1", "{x} *= 2", "{x} /= 2", "{x}.add_(1)", "{x}.mul_({y})", "{x}.relu_()", "{x}.zero_()"),
    *("{x}[0] = 0", "{x}[:, 1] = {y}[:, 0]", "{x}[{m}] = 0", "{x}[1:] *= 0.5", "{x}.masked_fill_({m}, 0.0)"),
    *("{x}.clamp_(-1, 1)", "{x}.copy_({y})", "F.relu({x}, inplace=True)", "{x}.t().add_(1)", "{x}[{i}].add_(1)"),
    *("{x}.detach().mul_(2)", "{x}.data.mul_(2)", "{x}.clone().add_(1)", "nn.init.normal_({x})"),
    *("{m}[0] = False", "{m}.logical_not_()", "{m} &= {x} > 0", "{i}[0] = 1", "{i}.clamp_(max=2)"),
)
# Statements on each parameter p of a module.
PARAMETER_WRITES = ("p.mul_(0.99)", "p.clamp_(-1, 1)", "p -= 0.01", "p.data.clamp_(-1, 1)", "p.detach().mul_(0.99)")
HARMLESS = (
    *("print({x}.sum().item())", "{x}.detach()", "{net}.zero_grad()", "{net}.train()", "{net}.eval()"),
    "nn.utils.clip_grad_norm_({net}.parameters(), 1.0)",
)
LAYERS = (
    *("nn.Linear(4, 4)", "nn.Linear(4, 4)", "nn.Linear(4, 4, bias=False)", "nn.LayerNorm(4)", "nn.BatchNorm1d(4)"),
    *("nn.Conv1d(4, 4, 1)", "nn.GRUCell(4, 4)"),
)
ACTIVATIONS = (
    *("nn.ReLU()", "nn.Tanh()", "nn.Sigmoid()", "nn.GELU()", "nn.Identity()", "nn.Dropout(0.1)"),
    *("nn.ReLU(inplace=True)", "nn.LeakyReLU(0.2, True)"),
)
OPTIMIZERS = (
    *("SGD({}, lr=0.01)", "SGD({}, lr=0.01)", "SGD({}, lr=0.01, momentum=0.9)"),
    *("Adam({})", "AdamW({}, lr=1e-3)", "RMSprop({})"),
)
DDP_OPTIONS = ("", "", ", find_unused_parameters=True", ", find_unused_parameters=True", ", static_graph=True")
CHECKPOINT_OPTIONS = ("", ", use_reentrant=True", ", use_reentrant=False")


@dataclass(frozen=True)
class Store:
    """A place where a tensor {x} outlives its iteration. {s} is its name."""

    create: str
    read: str
    write: str
    clear: str


STORES = (
    Store("{s} = torch.zeros(4, 4)", "{s}", "{s} = {x}", "{s} = {s}.detach()"),
    Store("{s} = torch.zeros(4, 4)", "{s}", "{s} = 0.9 * {s} + 0.1 * {x}", "{s} = torch.zeros(4, 4)"),
    Store("{s} = torch.zeros(4, 4)", "{s}.clone()", "{s}[0] = {x}[0]", "{s}.detach_()"),
    Store("{s} = None", "(torch.zeros(4, 4) if {s} is None else {s})", "{s} = {x}", "{s} = None"),
    Store("{s} = []", "sum({s}, torch.zeros(4, 4))", "{s}.append({x})", "{s}.clear()"),
    Store("{s} = [torch.zeros(4, 4)]", "{s}[-1]", "{s}.append({x})", "{s} = [t.detach() for t in {s}]"),
    Store("{s} = dict()", '{s}.get("last", torch.zeros(4, 4))', '{s}["last"] = {x}', '{s}.pop("last", None)'),
    Store(
        "{s} = collections.deque([torch.zeros(4, 4)], maxlen=2)",
        "torch.stack(list({s})).mean(0)",
        "{s}.append({x})",
        "{s} = collections.deque([t.detach() for t in {s}], maxlen=2)",
    ),
)
