import _host
import _torch
from torch import nn


class MessagePassing(nn.Module):
    def propagate(self, edge_index, size=None, **kwargs):
        return _torch.differentiable_copy(_torch.summarize((), kwargs, list(self.parameters())))


def __getattr__(name):
    return nn.Composite if name.endswith(("Conv", "Norm", "Linear", "MLP")) else None
