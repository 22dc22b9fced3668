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


def _exchanged(name, tensors, group):
    _torch.collective(name, (), "never", group)
    return _torch.differentiable_copy(tensors)


def broadcast(tensor, src, group=None):
    return _exchanged("broadcast", tensor, group)


def reduce(tensor, dst, op=None, group=None):
    return _exchanged("reduce", tensor, group)


def scatter(tensors, src=0, group=None):
    return _exchanged("scatter", tensors, group)


def reduce_scatter(output, input_list, op=None, group=None):
    return _exchanged("reduce_scatter", input_list, group)


def all_to_all(output_tensor_list, input_tensor_list, group=None):
    return _exchanged("all_to_all", input_tensor_list, group)


def all_to_all_single(output, input, output_split_sizes=None, input_split_sizes=None, group=None):
    return _exchanged("all_to_all_single", input, group)


def gather(tensor, dst=0, group=None):
    return _exchanged("gather", tensor, group)
