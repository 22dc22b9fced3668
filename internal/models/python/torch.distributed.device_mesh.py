import _host
import _torch
from torch.distributed import _Everyone


class DeviceMesh:
    """A mesh of one dimension, which has every rank. Which ranks share a row of any other is not known."""

    ndim = 1

    def __new__(cls, *args, **kwargs):
        return _host.unknown()

    def __getitem__(self, name):
        return self

    def get_group(self, mesh_dim=None):
        return _Everyone()

    def get_local_rank(self, mesh_dim=None):
        return _host.rank()

    get_rank = get_local_rank

    def size(self, mesh_dim=None):
        return _host.world_size()


def init_device_mesh(device_type, mesh_shape, **options):
    if not _torch.is_initialized():
        _torch.init_process_group(_host.unknown())
    if not _host.is_known(mesh_shape) or _host.is_sample(mesh_shape) or len(mesh_shape) != 1:
        return _host.unknown()
    mesh = object.__new__(DeviceMesh)
    mesh.device_type, mesh.mesh_dim_names = device_type, options.get("mesh_dim_names")
    return mesh
