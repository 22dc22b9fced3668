import _host
import _torch
from torch.nn._containers import *
from torch.nn._layers import *
from torch.nn._losses import *
from torch.nn._module import *
from torch.nn._sequences import *
from torch.nn._stateless import *
from torch.nn.parallel import DataParallel


def __getattr__(name):
    """A layer without a model of its own is known only to pass gradients on."""
    return Unmodelled if name[0] != name[0].lower() else None


class Unmodelled(Module):
    def __init__(self, *args, **kwargs):
        super().__init__()
        self.inner = _host.unknown()

    def forward(self, *args, **kwargs):
        return _torch.differentiable_copy((args, kwargs))
