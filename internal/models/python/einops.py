import _host
import _torch
from torch import einsum as product
from torch.nn import Module

__exports_inner__ = True


def rearrange(tensor, pattern, **axes_lengths):
    """Splitting and moving axes gives a view. Whether merging them copies depends on the strides, so it is taken to."""
    merges = "(" in pattern.split("->")[-1].replace("()", "") if _host.is_known(pattern) else True
    return _torch.rearrange(tensor, not merges and _torch.is_parameter(tensor))


def repeat(tensor, pattern, **axes_lengths):
    return _torch.rearrange(tensor, False)


def reduce(tensor, pattern, reduction, **sizes):
    return _torch.differentiable_copy(tensor)


def einsum(*operands):
    return product("", *operands[:-1])


class Rearrange(Module):
    def __init__(self, pattern, **axes_lengths):
        Module.__init__(self)
        self.pattern = pattern

    def forward(self, input):
        return rearrange(input, self.pattern)


class Reduce(Module):
    def forward(self, input):
        return _torch.rearrange(input, False)
