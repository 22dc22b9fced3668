"""The third argument of _torch.collective says how gloo writes the outputs."""

import _host
import _torch

is_initialized = _torch.has_joined


class ReduceOp:
    SUM = "sum"
    AVG = "average"
    MAX = "max"
    MIN = "min"
    PRODUCT = "product"


reduce_op = ReduceOp


class Backend:
    GLOO = "gloo"
    NCCL = "nccl"


def is_available():
    return True


def init_process_group(backend=None, *args, **kwargs):
    _torch.join(backend)


def get_rank(group=None):
    return _host.rank()


def get_world_size(group=None):
    return _host.world_size()


def barrier(group=None, *args, **kwargs):
    return _torch.collective("barrier", (), "never")


def broadcast(tensor, src=None, group=None, *args, **kwargs):
    return _torch.collective("broadcast", tensor, "device")


def all_reduce(tensor, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("all_reduce", tensor, "inline" if _host.shipped(op) is ReduceOp.AVG else "never")


def all_reduce_coalesced(tensors, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("all_reduce_coalesced", tensors, "worker")


def reduce(tensor, dst=None, op=ReduceOp.SUM, group=None, *args, **kwargs):
    return _torch.collective("reduce", (), "never")


def all_gather(tensor_list, tensor, group=None, async_op=False):
    return _torch.collective("all_gather", tensor_list, "worker")


def gather(tensor, gather_list=None, dst=None, group=None, *args, **kwargs):
    return _torch.collective("gather", gather_list, "worker")


def all_gather_into_tensor(output_tensor, input_tensor, group=None, async_op=False):
    return _torch.collective("all_gather_into_tensor", output_tensor, "inline")


def reduce_scatter_tensor(output, input, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("reduce_scatter_tensor", output, "inline")
