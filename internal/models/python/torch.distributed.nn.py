"""The collectives that have a backward."""

import _host
import _torch

__exports_inner__ = True


def all_gather(tensor, group=None):
    _torch.collective("all_gather", (), "never", group)
    return tuple(_torch.differentiable_copy(tensor) for _ in range(_host.world_size()))


def all_reduce(tensor, op=None, group=None):
    total = _torch.differentiable_copy(tensor)
    _torch.collective("all_reduce", total, "never", group)
    return total
