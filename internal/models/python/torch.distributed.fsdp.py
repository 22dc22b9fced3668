"""FSDP's wrapper, and FSDP2's fully_shard."""

import contextlib
from typing import ClassVar

import _host
import _torch
import torch

__exports_inner__ = True
FORWARD = "the forward of a sharded model"


class ShardingStrategy:
    FULL_SHARD = "FULL_SHARD"
    SHARD_GRAD_OP = "SHARD_GRAD_OP"
    NO_SHARD = "NO_SHARD"
    HYBRID_SHARD = "HYBRID_SHARD"
    _HYBRID_SHARD_ZERO2 = "_HYBRID_SHARD_ZERO2"
    __members__: ClassVar = {name: name for name in (FULL_SHARD, SHARD_GRAD_OP, NO_SHARD, HYBRID_SHARD, _HYBRID_SHARD_ZERO2)}


class Unit:
    """Parameters that are gathered together. Unless told otherwise, all units but the outermost free them after a forward."""

    def __init__(self, module, layout, reshards, precision, offload):
        self.dtype = unknown_if_given(precision)
        _torch.relocate(module, unknown_if_given(offload), self.dtype)
        self.inner = [each._fsdp_unit for each in module.modules() if is_unit(each)]
        for unit in self.inner:
            unit.is_root = False
        self.parameters, self.reshards, self.is_root = _torch.shard(module.parameters(), layout), reshards, True

    def gather(self):
        _torch.unshard(self.parameters, FORWARD)

    def enter(self, module, args, kwargs):
        """The inputs go where the gathered parameters are."""
        self.gather()
        return _torch.relocate((args, kwargs), _host.unknown(), self.dtype)

    def release(self, *hook_arguments):
        if not self.is_root if self.reshards is None else self.reshards:
            self.reshard()

    def reshard(self):
        _torch.reshard(self.parameters)

    def unshard(self, async_op=False):
        _torch.unshard(self.parameters, "the unsharding of a model")

    def set_requires_gradient_sync(self, requires_gradient_sync, recurse=True):
        for unit in [self, *self.inner] if recurse else [self]:
            _torch.set_reduces(unit.parameters, requires_gradient_sync)


def unknown_if_given(option):
    return None if _host.is_known(option) and option is None else _host.unknown()


def is_unit(module):
    return _host.is_known(module) and "_fsdp_unit" in vars(module)


class FSDPModule:
    def __instancecheck__(module):
        return is_unit(module) and not isinstance(module, FullyShardedDataParallel) if _host.is_known(module) else module


def fully_shard(module, *, reshard_after_forward=None, updates_optimizers=False, **options):
    if not _host.is_known(module):
        return module
    if isinstance(module, list):
        return [fully_shard(each, reshard_after_forward=reshard_after_forward, **options) for each in module]
    reshards = reshard_after_forward if _host.is_known(reshard_after_forward) else None
    # The parameters go to the device of the mesh.
    unit = module._fsdp_unit = Unit(module, "dtensor", reshards, options.get("mp_policy"), True)
    if not updates_optimizers:
        _torch.replace_parameters(unit.parameters)
    module.register_forward_pre_hook(unit.enter, with_kwargs=True)
    module.register_forward_hook(unit.release)
    module.reshard, module.unshard = unit.reshard, unit.unshard
    module.set_requires_gradient_sync = unit.set_requires_gradient_sync
    return module


class FullyShardedDataParallel(torch.nn.Module):
    def __init__(self, module, process_group=None, sharding_strategy=None, cpu_offload=None, auto_wrap_policy=None, *args, **options):
        super().__init__()
        self.module = module if options.get("device_id") is None else module.to(options["device_id"])
        strategy = _host.shipped(sharding_strategy) if _host.is_known(sharding_strategy) else None
        self._shards = strategy != ShardingStrategy.NO_SHARD
        keeps = strategy in (ShardingStrategy.SHARD_GRAD_OP, ShardingStrategy._HYBRID_SHARD_ZERO2)
        # The inner units that a policy makes are freed after each forward.
        has_policy = not _host.is_known(auto_wrap_policy) or auto_wrap_policy is not None
        layout, precision = "flat" if self._shards else "replicated", args[1] if len(args) > 1 else options.get("mixed_precision")
        self._fsdp_unit = Unit(self, layout, False if keeps else has_policy or None, precision, cpu_offload)
        if _host.shipped(options.get("sync_module_states")) is True:
            _torch.log_collective("the construction of an FSDP model")

    def __getattr__(self, name):
        return getattr(self.module, name)

    def forward(self, *args, **kwargs):
        return self._around(self.module, *args, **kwargs)

    def _around(self, function, /, *args, **kwargs):
        args, kwargs = self._fsdp_unit.enter(self, args, kwargs)
        output = function(*args, **kwargs)
        self._fsdp_unit.release()
        return output

    @contextlib.contextmanager
    def no_sync(self):
        self._fsdp_unit.set_requires_gradient_sync(False)
        yield
        self._fsdp_unit.set_requires_gradient_sync(True)

    def clip_grad_norm_(self, max_norm, norm_type=2.0):
        if self._shards:
            _torch.log_collective("the clipping of sharded gradients")
        return torch.nn.utils.clip_grad_norm_(self.parameters(), max_norm)

    def state_dict(self, *args, **kwargs):
        gather_state(self)
        return _host.unknown()

    @staticmethod
    def state_dict_type(module, *args, **kwargs):
        return contextlib.nullcontext()

    @staticmethod
    def set_state_dict_type(module, *args, **kwargs):
        return _host.unknown()

    @staticmethod
    @contextlib.contextmanager
    def summon_full_params(module, *args, **kwargs):
        parameters = module.parameters() if _host.is_known(module) else ()
        gather_state(module)
        _torch.unshard(parameters, STATE)
        yield
        _torch.reshard(parameters)

    @staticmethod
    def optim_state_dict(model, *args, **kwargs):
        if has_layout(model, "flat") or has_layout(model, "replicated"):
            _torch.log_collective("the gathering of a sharded optimizer's state")
        return _host.unknown()

    full_optim_state_dict = sharded_optim_state_dict = scatter_full_optim_state_dict = optim_state_dict


STATE = "the gathering of a sharded model's state"


def has_layout(module, layout):
    return _host.is_known(module) and _torch.is_module(module) and _torch.has_layout(module.parameters(), layout)


def gather_state(module):
    if has_layout(module, "flat"):
        _torch.log_collective(STATE)
