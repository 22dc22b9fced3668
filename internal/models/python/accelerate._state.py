"""What Accelerate knows of the job, and its collectives."""

import contextlib
import os

import _host
import _torch
import torch
from torch.distributed import _gather_for_framework, _reduce_for_framework
from torch.utils.data import _map_tensors


class DistributedType:
    NO = "NO"
    MULTI_CPU = "MULTI_CPU"
    MULTI_GPU = "MULTI_GPU"
    DEEPSPEED = "DEEPSPEED"
    FSDP = "FSDP"
    MEGATRON_LM = "MEGATRON_LM"
    TPU = XLA = "XLA"


def variable(name, default):
    """A variable that only the library reads is none of the project's settings."""
    value = _host.shipped(os.environ.get(name, default))
    return value.lower() if _host.is_known(value) else default


def chosen_type():
    for kind in (DistributedType.DEEPSPEED, DistributedType.FSDP):
        if _host.strategy() == kind or variable("ACCELERATE_USE_" + kind, "false") == "true":
            return kind
    return DistributedType.MULTI_GPU


class PartialState:
    def __init__(self, cpu=False, *args, **kwargs):
        self.use_distributed = _host.launched()
        self.distributed_type = chosen_type() if self.use_distributed else DistributedType.NO
        self.num_processes = _host.world_size() if self.use_distributed else 1
        self.process_index = self.local_process_index = _host.rank() if self.use_distributed else 0
        self.is_main_process = self.is_local_main_process = self.process_index == 0
        self.is_last_process = self.process_index == self.num_processes - 1
        self.device = torch.device("cuda" if _host.shipped(cpu) is not True and _host.has_gpu() else "cpu")
        if self.use_distributed:
            _torch.init_process_group(_host.unknown())

    def wait_for_everyone(self):
        wait_for_everyone()

    @contextlib.contextmanager
    def main_process_first(self):
        if not self.is_main_process:
            wait_for_everyone()
        yield
        if self.is_main_process:
            wait_for_everyone()

    def on_main_process(self, function):
        return lambda *args, **kwargs: function(*args, **kwargs) if self.is_main_process else None

    def on_last_process(self, function):
        return lambda *args, **kwargs: function(*args, **kwargs) if self.is_last_process else None

    def print(self, *args, **kwargs):
        pass

    local_main_process_first = main_process_first
    on_local_main_process = on_main_process


def wait_for_everyone():
    if _host.launched():
        torch.distributed.barrier()


def gather(tensor):
    return _gather_for_framework("gather", tensor) if _host.launched() else tensor


def reduce(tensor, *args, **kwargs):
    return _map_tensors(lambda each: _reduce_for_framework(each, _host.launched()), tensor)


def pad_across_processes(tensor, *args, **kwargs):
    if _host.launched():
        _torch.log_collective("all_gather")
    return tensor


def broadcast(tensor, from_process=0):
    if _host.launched():
        torch.distributed.broadcast(tensor)
    return tensor


def broadcast_object_list(object_list, from_process=0):
    if _host.launched():
        torch.distributed.broadcast_object_list(object_list)
    return object_list


def gather_object(object):
    if _host.launched():
        _torch.log_collective("all_gather_object")
    return _host.unknown()
