import _host
import _torch
from torch import einsum as product
from torch.nn import Module

__exports_inner__ = True


def rearrange(tensor, pattern, **axes_lengths):
    """Splitting and moving axes gives a view. Whether merging them copies depends on the strides, so it is taken to."""
    merges = "(" in pattern.split("->")[-1].replace("()", "") if _host.is_known(pattern) else True
    result = _torch.rearrange(tensor, not merges and _torch.is_parameter(tensor))
    return _torch.describe(result, _torch.patterned(tensor, pattern, axes_lengths))


def repeat(tensor, pattern, **axes_lengths):
    return _torch.describe(_torch.rearrange(tensor, False), _torch.patterned(tensor, pattern, axes_lengths))


def reduce(tensor, pattern, reduction, **sizes):
    outline = _torch.patterned(tensor, pattern, sizes)
    keeps_dtype = _host.is_known(reduction) and reduction in ("mean", "min", "max")
    return _torch.describe(_torch.differentiable_copy(tensor), outline if keeps_dtype else _torch.outline(outline, dtype=_host.unknown()))


def einsum(*operands):
    return product("", *operands[:-1])


class Rearrange(Module):
    def __init__(self, pattern, **axes_lengths):
        Module.__init__(self)
        self.pattern, self.axes_lengths = pattern, axes_lengths

    def forward(self, input):
        return rearrange(input, self.pattern, **self.axes_lengths)


class Reduce(Module):
    def forward(self, input):
        return _torch.rearrange(input, False)
