"""Collectives that give a new tensor. Whether it has a graph differs between releases."""

import _host
import _torch
from torch.distributed.device_mesh import DeviceMesh


def _exchanged(name, group):
    is_mesh = _host.is_known(group) and isinstance(group, DeviceMesh)
    _torch.collective(name, (), "never", group.get_group() if is_mesh else group)
    return _host.unknown()


def broadcast(self, src, group, tag=""):
    return _exchanged("broadcast", group)


def all_reduce(self, reduceOp, group, tag=""):
    return _exchanged("all_reduce", group)


def all_gather_tensor(self, gather_dim, group, tag=""):
    return _exchanged("all_gather_into_tensor", group)


def reduce_scatter_tensor(self, reduceOp, scatter_dim, group, tag=""):
    return _exchanged("reduce_scatter_tensor", group)


def all_to_all_single(self, output_split_sizes, input_split_sizes, group, tag=""):
    return _exchanged("all_to_all_single", group)
