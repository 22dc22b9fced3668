"""A library's network, known by its parameters alone."""

import _host
import _torch
import torch
from torch import nn

NOT_PARTS = ("module", "gradient_checkpointing", "peft_config")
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


class Part(nn.Module):
    """A network, or a piece of one. Each piece that the project names gets a parameter of its own."""

    _adapter = None

    def __init__(self, *args, trains=True, **kwargs):
        nn.Module.__init__(self)
        self.weight = _torch.parameter(None, trains, summary=True)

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
        return self[name]

    def __getitem__(self, key):
        parts = vars(self).setdefault("_items", {})
        key = key if _host.is_known(key) and isinstance(key, str) else "0"
        if key not in parts:
            parts[key] = Part(trains=self.weight.requires_grad)
            parts[key].training = self.training
        return parts[key]

    def __iter__(self):
        return _host.stream(lambda index: self[0] if index == 0 else _host.unknown())

    def children(self):
        return []

    def add_adapter(self, *args, **kwargs):
        """PEFT freezes the network, and trains the adapter."""
        self.requires_grad_(False)
        self._adapter = _torch.parameter(None, True, summary=True)

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls().eval()

    from_config = from_pretrained

    def forward(self, *args, **kwargs):
        parts = [part.parameters() for part in _torch.children(self)]
        return _torch.summarize(self._own_weights(), (args, kwargs), parts)

    def _own_weights(self):
        return self.weight, self._adapter


class Network(Part):
    """A whole network, which projects take apart into its stages."""

    def children(self):
        return [self[name] for name in ("0", "1", "2", "3")]


class Normalised(Network):
    """A network with BatchNorm layers, for which one stands."""

    def __init__(self, *args, **kwargs):
        Part.__init__(self)
        self.bn1 = nn.BatchNorm2d(_host.unknown(), affine=False)

    def children(self):
        return [self.bn1, *Network.children(self)]

    def forward(self, *args, **kwargs):
        return _torch.summarize((), self.bn1(_torch.differentiable_copy(Part.forward(self, *args, **kwargs))), ())


NORMALISED = ("resnet", "resnext", "wide_resnet", "densenet", "efficientnet", "mobilenet", "regnet", "inception")


def by_name(name):
    name = _host.shipped(name)
    return Normalised if _host.is_known(name) and name.removeprefix("tf_").startswith(NORMALISED) else Network


def create(name, *args, norm_layer=None, **kwargs):
    return by_name(name)() if norm_layer is None else Network()
