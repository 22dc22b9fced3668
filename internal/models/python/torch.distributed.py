"""The third argument of _torch.collective says how gloo writes the outputs."""

import _host
import _torch
import torch

__exact_tensors__ = True

is_initialized = _torch.is_initialized


def __getattr__(name):
    return getattr(torch.distributed.device_mesh, name) if name in ("init_device_mesh", "DeviceMesh") else None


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


class group:
    WORLD = None


GroupMember = group


class _Everyone:
    """A group that has every rank."""

    def rank(self):
        return _host.rank()

    def size(self):
        return _host.world_size()


def new_group(ranks=None, *args, **kwargs):
    return _Everyone() if _host.is_known(ranks) and ranks is None else _host.unknown()


def _get_default_group():
    return _Everyone()


def is_available():
    return True


def init_process_group(backend=None, *args, **kwargs):
    _torch.init_process_group(backend)


def destroy_process_group(group=None):
    if _host.is_known(group) and group is None:
        _torch.destroy_process_group()


def get_rank(group=None):
    return _host.rank()


def get_world_size(group=None):
    return _host.world_size()


def barrier(group=None, *args, **kwargs):
    return _torch.collective("barrier", (), "never", group)


monitored_barrier = barrier


def broadcast(tensor, src=None, group=None, *args, **kwargs):
    _torch.check_backend("broadcast", tensor, group)
    return _torch.collective("broadcast", tensor, "device", group)


def all_reduce(tensor, op=ReduceOp.SUM, group=None, async_op=False):
    _torch.check_backend("all_reduce", tensor, group)
    return _torch.collective("all_reduce", tensor, "inline" if _host.shipped(op) is ReduceOp.AVG else "never", group)


def all_reduce_coalesced(tensors, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("all_reduce_coalesced", tensors, "worker", group)


def reduce(tensor, dst=None, op=ReduceOp.SUM, group=None, *args, **kwargs):
    _torch.check_backend("reduce", tensor, group)
    return _torch.collective("reduce", (), "never", group)


def all_gather(tensor_list, tensor, group=None, async_op=False):
    _torch.check_backend("all_gather", tensor, group)
    _torch.gathered("all_gather", tensor, tensor_list)
    return _torch.collective("all_gather", tensor_list, "worker", group)


def gather(tensor, gather_list=None, dst=None, group=None, *args, **kwargs):
    _torch.check_backend("gather", tensor, group)
    _torch.gathered("gather", tensor, gather_list)
    return _torch.collective("gather", gather_list, "worker", group)


def all_gather_into_tensor(output_tensor, input_tensor, group=None, async_op=False):
    _torch.check_backend("all_gather_into_tensor", input_tensor, group)
    _torch.gathered("all_gather_into_tensor", input_tensor, output_tensor)
    return _torch.collective("all_gather_into_tensor", output_tensor, "inline", group)


def reduce_scatter_tensor(output, input, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("reduce_scatter_tensor", output, "inline", group)


def reduce_scatter(output, input_list, op=ReduceOp.SUM, group=None, async_op=False):
    return _torch.collective("reduce_scatter", (), "never", group)


def scatter(tensor, scatter_list=None, src=None, group=None, *args, **kwargs):
    return _torch.collective("scatter", (), "never", group)


def all_to_all(output_tensor_list, input_tensor_list, group=None, async_op=False):
    return _torch.collective("all_to_all", (), "never", group)


def all_to_all_single(output, input, output_split_sizes=None, input_split_sizes=None, group=None, async_op=False):
    return _torch.collective("all_to_all_single", (), "never", group)


def all_gather_coalesced(output_tensor_lists, input_tensor_list, group=None, async_op=False):
    return _torch.collective("all_gather_coalesced", (), "never", group)


_all_gather_base = all_gather_into_tensor
_reduce_scatter_base = reduce_scatter_tensor


def _exchange_objects(name, objects, group):
    """What each rank had put in the list is replaced by what they now share."""
    if objects is not None:
        objects[:] = [_host.unknown() for _ in objects]
    _torch.collective(name, (), "never", group)


def broadcast_object_list(object_list, src=None, group=None, *args, **kwargs):
    _exchange_objects("broadcast_object_list", object_list, group)


def all_gather_object(object_list, obj, group=None):
    _exchange_objects("all_gather_object", object_list, group)


def gather_object(obj, object_gather_list=None, dst=None, group=None, **kwargs):
    _exchange_objects("gather_object", object_gather_list, group)


def scatter_object_list(scatter_object_output_list, scatter_object_input_list=None, src=None, group=None, **kwargs):
    _exchange_objects("scatter_object_list", scatter_object_output_list, group)


def _gather_for_framework(name, tensor):
    """A framework's gather, which has no backward."""
    _torch.log_collective("all_gather")
    return _torch.gathered(name, tensor, _torch.data(False))


def _reduce_for_framework(tensor, communicates=True):
    """A framework's reduction. It works on a copy, which keeps the graph of this rank's tensor."""
    total = _torch.differentiable_copy(tensor)
    _torch.collective("all_reduce", total, "never", None if communicates else "this process")
    return total


class _Join:
    def __init__(self, *args, **kwargs):
        pass

    def __enter__(self):
        _torch.set_join(True)

    def __exit__(self, *exception):
        _torch.set_join(False)
