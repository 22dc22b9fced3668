import contextlib

import _host
import _precision
import _torch
import accelerate
import torch
from _known import is_a
from lightning._hooks import LightningModule
from lightning._strategies import (
    DDPStrategy,
    DeepSpeedStrategy,
    FSDPStrategy,
    SingleDeviceStrategy,
    choose_strategy,
    rank_zero_only,
    through,
)
from lightning._trainer import listed

__exports_inner__ = True


class FabricModule(torch.nn.Module):
    """Calls go through the wrapper, and attributes come from the module."""

    def __init__(self, wrapped, module, strategy):
        torch.nn.Module.__init__(self)
        self._forward_module, self.module, self._strategy = wrapped, module, strategy
        self._forward_methods = ["training_step", "validation_step", "test_step", "predict_step"]

    def __getattr__(self, name):
        method = getattr(self.module, name)
        if name not in self._forward_methods or self._forward_module is self.module:
            return method
        return lambda *args, **kwargs: self._cast(through, self._forward_module, method, *args, **kwargs)

    def mark_forward_method(self, method):
        name = method if not _host.is_known(method) or isinstance(method, str) else method.__name__
        if _host.is_known(name):
            self._forward_methods.append(name)
        else:
            _torch.unfollowed("forward")

    def forward(self, *args, **kwargs):
        return self._cast(self._forward_module, *args, **kwargs)

    def _cast(self, function, /, *args, **kwargs):
        is_mixed, dtype = self._strategy._is_mixed(), self._strategy._true_dtype()
        args, kwargs = _torch.relocate((args, kwargs), None, _host.unknown() if is_mixed else dtype)
        with self._strategy._autocast():
            output = function(*args, **kwargs)
        if is_mixed:
            return _precision.to_float32(output)
        return output if _host.is_known(dtype) and dtype is None else _torch.relocate(output, None, _host.unknown())


class Fabric:
    def __init__(self, *, accelerator="auto", strategy="auto", devices="auto", num_nodes=1, precision=None, callbacks=None, **options):
        strategy = self.strategy = choose_strategy(strategy, accelerator, devices, num_nodes, precision)
        self.world_size, self.is_global_zero, self.device = strategy.world_size, strategy.is_global_zero, strategy.root_device
        self.global_rank = self.local_rank = strategy.global_rank
        self._callbacks = listed(callbacks)
        strategy._start()

    def launch(self, function=None, *args, **kwargs):
        if function is not None:
            return function(self, *args, **kwargs)

    def setup_module(self, module, *args, **kwargs):
        self.strategy._convert(module)
        if not _host.is_known(module):
            return module
        if isinstance(module, LightningModule):
            module._fabric = module.fabric = self
            self._callbacks.append(module)
        return FabricModule(self.strategy._wrap(module, "Fabric"), module, self.strategy)

    def setup(self, module, *optimizers, scheduler=None, **kwargs):
        if is_a(module, LightningModule):
            module._optimizers = list(optimizers)
        module = self.setup_module(module)
        if not optimizers:
            return module
        return (module, *optimizers) if scheduler is None else (module, *optimizers, scheduler)

    def setup_optimizers(self, *objects):
        return objects[0] if len(objects) == 1 else objects

    def setup_dataloaders(self, *loaders, move_to_device=True, **kwargs):
        return self.setup_optimizers(*[torch.utils.data._prepare(loader, self.device if move_to_device else None) for loader in loaders])

    def to_device(self, obj):
        return obj.to(self.device) if _torch.is_module(obj) else torch.utils.data._move(obj, self.device)

    def init_module(self, empty_init=None):
        """A sharded strategy may make the parameters on the meta device."""
        is_sharded = isinstance(self.strategy, (FSDPStrategy, DeepSpeedStrategy))
        return _precision.Defaults(_host.unknown() if is_sharded else self.device, self.strategy._true_dtype())

    def init_tensor(self):
        return _precision.Defaults(self.device, self.strategy._true_dtype())

    def autocast(self):
        return self.strategy._autocast()

    def backward(self, tensor, *args, model=None, **kwargs):
        tensor.backward(*args, **kwargs)

    @contextlib.contextmanager
    def no_backward_sync(self, module, enabled=True):
        wrapper = module._forward_module if is_a(module, FabricModule) else None
        accelerate.set_sync(wrapper, not enabled)
        yield
        accelerate.set_sync(wrapper, True)

    def clip_gradients(self, module, optimizer, clip_val=None, max_norm=None, *args, **kwargs):
        if max_norm is not None and torch.distributed.fsdp.has_layout(module, "flat"):
            _torch.log_collective("the clipping of sharded gradients")
        return _torch.data(False)

    def barrier(self, name=None):
        self.strategy.barrier()

    def broadcast(self, obj, src=0):
        return self.strategy.broadcast(obj)

    def all_reduce(self, data, *args, **kwargs):
        return self.strategy.all_reduce(data)

    def all_gather(self, data, group=None, sync_grads=False):
        return self.strategy.all_gather(data, group, sync_grads)

    def rank_zero_first(self, local=False):
        self.barrier()
        return contextlib.nullcontext()

    def save(self, path, state, *args, **kwargs):
        torch.save(state)
        self.barrier()

    def load(self, *args, **kwargs):
        self.barrier()
        return _host.unknown()

    def call(self, hook_name, *args, **kwargs):
        for callback in self._callbacks:
            if _host.defines(callback, hook_name):
                getattr(callback, hook_name)(*args, **kwargs)

    def print(self, *args, **kwargs):
        pass

    log = log_dict = print
