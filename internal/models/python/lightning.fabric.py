import contextlib

import _host
import _torch
import accelerate
import lightning
import torch
from torch.distributed import _gather_for_framework, _reduce_for_framework
from torch.nn.parallel import DistributedDataParallel

__exports_inner__ = True


class FabricModule(torch.nn.Module):
    """Calls go through the wrapper, and attributes come from the module."""

    def __init__(self, wrapped, module):
        torch.nn.Module.__init__(self)
        self._wrapped, self.module = wrapped, module

    def __getattr__(self, name):
        return getattr(self.module, name)

    def mark_forward_method(self, method):
        """Calls of the method then go through the wrapper."""
        _torch.unfollowed("forward")

    def forward(self, *args, **kwargs):
        return self._wrapped(*args, **kwargs)


class Processes:
    """What Fabric and a Trainer's strategy know of the job, and their collectives."""

    def __init__(self, distributed):
        self._distributed = distributed
        self.world_size = _host.world_size() if distributed else 1
        self.global_rank = self.local_rank = _host.rank() if distributed else 0
        self.is_global_zero = self.global_rank == 0

    def barrier(self, *args, **kwargs):
        if self._distributed:
            _torch.log_collective("barrier")

    def broadcast(self, obj, src=0):
        if self._distributed:
            _torch.log_collective("broadcast_object_list")
            return _host.unknown()
        return obj

    def all_reduce(self, data, *args, **kwargs):
        return _reduce_for_framework("all_reduce") if self._distributed else _torch.data(False)

    reduce = reduce_boolean_decision = all_reduce

    def all_gather(self, data, group=None, sync_grads=False):
        if not self._distributed:
            return _torch.differentiable_copy(data) if sync_grads else _torch.data(False)
        gathered = _gather_for_framework("all_gather", data)
        return _torch.gathered("", None, _torch.differentiable_copy(data)) if sync_grads else gathered


class Fabric(Processes):
    def __init__(self, *args, strategy="auto", devices="auto", **kwargs):
        self._ddp = lightning.ddp_options(strategy, devices)
        self._made_at = _torch.here()
        Processes.__init__(self, self._ddp is not None or _host.launched())
        if self._distributed:
            _torch.init_process_group(_host.unknown())

    def launch(self, function=None, *args, **kwargs):
        if function is not None:
            return function(self, *args, **kwargs)

    def setup_module(self, module, *args, **kwargs):
        if self._ddp is None:
            return module
        options = {"configured_at": self._made_at, **self._ddp}
        return FabricModule(DistributedDataParallel(module, framework="Fabric", **options), module)

    def setup(self, module, *optimizers, **kwargs):
        module = self.setup_module(module)
        return (module, *optimizers) if optimizers else module

    def setup_optimizers(self, *objects, **kwargs):
        return objects[0] if len(objects) == 1 else objects

    to_device = setup_optimizers

    def setup_dataloaders(self, *loaders, **kwargs):
        return self.setup_optimizers(*[torch.utils.data._prepare(loader) for loader in loaders])

    def save(self, path, state, *args, **kwargs):
        torch.save(state)
        self.barrier()

    def backward(self, tensor, *args, model=None, **kwargs):
        tensor.backward(**kwargs)

    @contextlib.contextmanager
    def no_backward_sync(self, module, enabled=True):
        wrapper = getattr(module, "_wrapped", None) if _host.is_known(module) else None
        with wrapper.no_sync() if enabled and accelerate.is_wrapper(wrapper) else contextlib.nullcontext():
            yield

    def print(self, *args, **kwargs):
        pass

    log = log_dict = clip_gradients = print
