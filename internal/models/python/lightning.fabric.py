import contextlib

import _host
import _torch
import accelerate
import lightning
import torch
from torch.nn.parallel import DistributedDataParallel

__exports_inner__ = True


class FabricModule(torch.nn.Module):
    """Calls go through the wrapper, and attributes come from the module."""

    def __init__(self, wrapped, module):
        torch.nn.Module.__init__(self)
        self._wrapped, self.module = wrapped, module

    def __getattr__(self, name):
        return getattr(self.module, name)

    def forward(self, *args, **kwargs):
        return self._wrapped(*args, **kwargs)


class Fabric:
    def __init__(self, *args, strategy="auto", devices="auto", **kwargs):
        self._ddp = lightning.ddp_options(strategy, devices)
        self._made_at = _torch.here()
        self.world_size = _host.world_size() if _host.launched() else 1
        self.global_rank = self.local_rank = _host.rank() if _host.launched() else 0
        self.is_global_zero = self.global_rank == 0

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

    setup_dataloaders = to_device = setup_optimizers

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
