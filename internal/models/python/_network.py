"""A library's network. Where probe/generate.py has measured its layout, it has the library's parts; else the project names them."""

import functools
from typing import ClassVar

import _host
import _outlines
import _torch
from torch import nn

NOT_PARTS = ("module", "gradient_checkpointing", "peft_config", "no_sync")
PLAIN_ATTRIBUTES = ("device", "dtype", "config", "generation_config", "name_or_path", "hf_device_map")
PLAIN_PREFIXES = (
    *("num_", "is_", "running_", "no_"),
    *("enable_", "disable_", "set_", "save_", "load_", "print_", "register_", "init_"),
)
# A piece that is asked for one of these is a tensor, and may be a buffer.
TENSOR_ATTRIBUTES = (
    *("shape", "size", "data", "detach", "clone", "item", "numel", "tolist", "mean", "sum"),
    *("view", "reshape", "expand", "repeat", "squeeze", "unsqueeze", "permute", "transpose"),
)
PLAIN_SUFFIXES = ("_features", "_channels", "_dim", "_size", "_cfg", "_info")


def weights(trains=True, exact=False):
    return _torch.parameter(None, trains, summary=True, exact=exact)


class Part(nn.Module):
    """A network, or a piece of one. Each piece that the project names gets a parameter of its own."""

    _is_part = True
    # What PEFT has added: a module that stands for the adapters inside the part.
    _adapter = None
    # Gives the piece that a name stands for anywhere in the network, or None.
    _shortcut = None

    def __init__(self, *args, trains=True, exact=False, **kwargs):
        nn.Module.__init__(self)
        self.weight = weights(trains, exact)

    def __getattr__(self, name):
        if name.startswith("_") or name in NOT_PARTS:
            raise AttributeError(name)
        if name == "bias":
            return self.weight
        if (
            name in PLAIN_ATTRIBUTES + TENSOR_ATTRIBUTES
            or name.startswith(PLAIN_PREFIXES)
            or name.endswith(PLAIN_SUFFIXES)
        ):
            return vars(self).setdefault(name, _host.unknown())
        known = None if self._shortcut is None else self._shortcut(name)
        return self[name] if known is None else known

    def __getitem__(self, key):
        parts = vars(self).setdefault("_items", {})
        key = key if _host.is_known(key) and isinstance(key, str) else "0"
        if key not in parts:
            _torch.take_apart(self)
            part = Part(trains=self._trains())
            part.training, part._shortcut = self.training, self._shortcut
            parts[key] = part
        return parts[key]

    def __setitem__(self, key, module):
        _torch.take_apart(self)
        vars(self).setdefault("_items", {})["replaced"] = module

    def __iter__(self):
        return _host.stream(lambda index: self[0] if index == 0 else _host.unknown())

    def children(self):
        _torch.take_apart(self)
        return []

    def named_children(self):
        _torch.take_apart(self)
        return _torch.named_children(self)

    def modules(self):
        _torch.take_apart(self)
        return _torch.modules(self)

    def named_modules(self, *args, **kwargs):
        _torch.take_apart(self)
        return _torch.named_modules(self)

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls().eval()

    def forward(self, *args, **kwargs):
        return _torch.summarize(self._own_weights(), (args, kwargs), self._named_weights())

    def _trains(self):
        return self.weight.requires_grad

    def _own_weights(self):
        return self.weight, self._adapter_weights()

    def _adapter_weights(self):
        return None if self._adapter is None else self._adapter.active_weights()

    def _named_weights(self):
        """The parameters of the pieces that the project has named or added, which a forward may use."""
        return [part.parameters() for part in _torch.children(self) if part is not self._adapter]


class Stateless(nn.Module):
    _is_part = True

    def forward(self, *args, **kwargs):
        return _torch.summarize((), (args, kwargs), ())


class Normalised(Part):
    """A piece with BatchNorm layers, for which one stands."""

    def __init__(self, *args, **kwargs):
        Part.__init__(self, **kwargs)
        self.bn1 = nn.BatchNorm2d(_host.unknown(), affine=False)

    def forward(self, *args, **kwargs):
        return _torch.summarize((), self.bn1(_torch.differentiable_copy(Part.forward(self, *args, **kwargs))), ())


class Network(Part):
    """A whole network without a layout, which projects take apart into its stages."""

    def children(self):
        return [*([self.bn1] if isinstance(self, Normalised) else []), *(self[name] for name in ("0", "1", "2", "3"))]


class NormalisedNetwork(Network, Normalised):
    pass


def layer(kind, exact):
    """One of PyTorch's own layers. Its parameters are summaries, as their names differ between versions."""
    made = getattr(nn, kind)(_host.unknown(), _host.unknown(), *((_host.unknown(),) if kind == "Conv2d" else ()))
    made.weight = weights(exact=exact)
    if kind != "Embedding":
        made.bias = weights(exact=exact)
    return made


def build_part(kind, exact):
    if kind in ("Linear", "Conv2d", "LayerNorm", "Embedding", "BatchNorm2d"):
        return layer(kind, exact)
    if kind == "Parameter":
        return weights(exact=exact)
    if kind in ("Identity", "Dropout"):
        return getattr(nn, kind)()
    if kind == "Stateless":
        return Stateless()
    return Normalised(exact=exact) if kind == "Normalised" else Part(exact=exact)


class LaidOut(Part):
    """A network with the parts of its class's layout, which its methods run in order."""

    _layout: ClassVar = {"parts": {}, "methods": {}}

    def __init__(self, *args, **kwargs):
        nn.Module.__init__(self)
        for name, kind in self._layout["parts"].items():
            setattr(self, name, self._build(kind, name not in self._layout.get("loose", ())))

    def __getattr__(self, name):
        if name in self._layout["methods"]:
            return functools.partial(self._run, name)
        if name in self._layout.get("values", ()):
            return vars(self).setdefault(name, _host.unknown())
        if name.startswith("set_"):
            _torch.take_apart(self)
        return Part.__getattr__(self, name)

    children, named_children = _torch.children, _torch.named_children
    modules, named_modules = _torch.modules, _torch.named_modules

    def forward(self, *args, **kwargs):
        return _outlines.run_network(self, args[0] if args else None, self._run("forward", *args, **kwargs))

    def _build(self, kind, exact):
        return build_part(kind, exact)

    def _trains(self):
        return any(parameter.requires_grad for parameter in self.parameters())

    def _run(self, method, /, *args, **kwargs):
        hidden = _torch.differentiable_copy((args, kwargs))
        for name in self._layout["methods"][method]:
            hidden = self._run_stage(name, hidden)
        return self._finish(hidden)

    def _run_stage(self, name, hidden):
        """The project may have replaced the part, or removed it."""
        part = vars(self).get(name)
        if part is None:
            return hidden
        if _torch.is_parameter(part):
            return _torch.summarize(part, hidden, ())
        if name in self._layout.get("indirect", ()) and not is_part(part):
            return _torch.summarize(part.parameters(), hidden, ())
        return part(hidden)

    def _finish(self, hidden):
        return _torch.summarize(self._adapter_weights(), hidden, self._named_weights())

    def _named_weights(self):
        parts = self._layout["parts"]
        return [part.parameters() for name, part in _torch.named_children(self) if name not in parts and name != "_adapter"]


def is_part(module):
    return _host.is_known(module) and isinstance(module, Part)


def look_up(table, name):
    """An entry of a generated table, or None."""
    entry = getattr(table, name) if _host.is_known(name) and isinstance(name, str) else None
    return entry if _host.is_known(entry) else None


NORMALISED = ("resnet", "resnext", "wide_resnet", "densenet", "efficientnet", "mobilenet", "regnet", "inception")
# The options of the libraries' factories that leave the parts of a network as they are.
KEEP_LAYOUT = (
    *("pretrained", "weights", "progress", "num_classes", "in_chans", "img_size", "checkpoint_path", "zero_init_residual"),
    *("drop_rate", "drop_path_rate", "dropout", "dynamic_img_size", "replace_stride_with_dilation"),
)


def create(name, layouts=None, /, *args, **options):
    name = _host.shipped(name)
    if not _host.is_known(name) or not isinstance(name, str) or options.get("norm_layer") is not None:
        return Network()
    architecture, _, tag = name.partition(".")
    layout = None if layouts is None else look_up(layouts, architecture)
    if layout is None or _host.shipped(all(option in KEEP_LAYOUT for option in options)) is not True:
        return NormalisedNetwork() if name.removeprefix("tf_").startswith(NORMALISED) else Network()
    network = type(architecture, (LaidOut,), {"_layout": layout})()
    # The weights that a tag names may come without a classifier.
    classes = options.get("num_classes", _host.unknown() if tag else 1)
    for part in layout.get("classifier", ()):
        if not _host.is_known(_host.shipped(classes)):
            _torch.take_apart(getattr(network, part))
        elif _host.shipped(classes) == 0:
            setattr(network, part, nn.Identity())
    return network
