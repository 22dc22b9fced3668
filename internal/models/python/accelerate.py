import contextlib
import os

import _host
import _precision
import _torch
import deepspeed
import torch
from _known import is_a, is_given, surely
from accelerate._state import *
from torch.distributed import _Join, fsdp
from torch.nn.parallel import DataParallel, DistributedDataParallel

__exports_inner__ = True


class DistributedDataParallelKwargs:
    def __init__(self, **options):
        self.options, self.made_at = options, _torch.here()


class AutocastKwargs:
    def __init__(self, enabled=True, cache_enabled=None):
        self.enabled = enabled


class ProjectConfiguration:
    def __init__(self, project_dir=None, logging_dir=None, automatic_checkpoint_naming=False, *args, **kwargs):
        self.automatic_checkpoint_naming = automatic_checkpoint_naming


class GradientAccumulationPlugin:
    def __init__(self, num_steps=None, adjust_scheduler=True, sync_with_dataloader=True, sync_each_batch=False):
        self.num_steps, self.sync_each_batch = num_steps, sync_each_batch


class DeepSpeedPlugin:
    def __init__(self, hf_ds_config=None, *args, zero_stage=None, **options):
        if _host.is_known(hf_ds_config) and hf_ds_config is None:
            hf_ds_config = os.environ.get("ACCELERATE_DEEPSPEED_CONFIG_FILE", None)
        self.deepspeed_config = deepspeed.read_config(_host.shipped(hf_ds_config))
        if _host.is_known(zero_stage) and zero_stage is None:
            named = variable("ACCELERATE_DEEPSPEED_ZERO_STAGE", "")
            zero_stage = int(named) if named else deepspeed.setting(self.deepspeed_config, "zero_optimization.stage", 0)
        self.zero_stage = zero_stage


class FullyShardedDataParallelPlugin:
    def __init__(self, fsdp_version=None, sharding_strategy=None, *args, auto_wrap_policy=None, **options):
        self.fsdp_version = int(variable("FSDP_VERSION", "1")) if fsdp_version is None else fsdp_version
        self.sharding_strategy = sharding_strategy or variable("FSDP_SHARDING_STRATEGY", "full_shard").upper()
        has_policy = variable("FSDP_AUTO_WRAP_POLICY", "no_wrap") != "no_wrap"
        self.auto_wrap_policy = _host.unknown() if has_policy else auto_wrap_policy


class AcceleratedOptimizer:
    """Steps and clears only on the last micro-batch of a window. DeepSpeed's engine does both in the backward."""

    def __init__(self, optimizer, accelerator):
        self.optimizer, self.accelerator = optimizer, accelerator

    def __getattr__(self, name):
        return getattr(self.optimizer, name)

    def step(self, closure=None):
        if self.accelerator.sync_gradients and self.accelerator._engine is None:
            self.optimizer.step(closure)

    def zero_grad(self, set_to_none=None):
        if self.accelerator.sync_gradients and self.accelerator._engine is None:
            self.optimizer.zero_grad(set_to_none)


class Accelerator(PartialState):
    sync_gradients = True
    _engine = None
    _casts = _syncs_each_batch = False

    def __init__(self, device_placement=True, split_batches=False, mixed_precision=None, gradient_accumulation_steps=1, cpu=False, **options):
        super().__init__(cpu)
        self.state = PartialState(cpu)
        self._places, self._project, self._step = _host.shipped(device_placement), options.get("project_config"), _host.counter()
        self._models = []
        self._choose_precision(mixed_precision)
        self._choose_plugins(options.get("deepspeed_plugin", options.get("deepspeed_plugins")), options.get("fsdp_plugin"))
        self.gradient_accumulation_steps, window = gradient_accumulation_steps, options.get("gradient_accumulation_plugin")
        if is_a(window, GradientAccumulationPlugin):
            self.gradient_accumulation_steps, self._syncs_each_batch = window.num_steps, window.sync_each_batch
        self._ddp, self._autocast = DistributedDataParallelKwargs(), AutocastKwargs()
        for handler in options.get("kwargs_handlers") or ():
            if not _host.is_known(handler):
                self._ddp.options = _host.unknown() if _host.is_lost(handler) else self._ddp.options
            elif isinstance(handler, DistributedDataParallelKwargs):
                self._ddp = handler
            elif isinstance(handler, AutocastKwargs):
                self._autocast = handler

    def _choose_precision(self, named):
        if not is_given(named):
            named = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")
        self.mixed_precision = self.state.mixed_precision = named
        self._precision = _host.shipped(named)
        _torch.doubt_autocast(named)
        self._casts = _host.is_known(self._precision) and self._precision in ("fp16", "bf16")

    def _choose_plugins(self, zero, sharding):
        if self.use_distributed and is_given(zero):
            self.distributed_type = DistributedType.DEEPSPEED
        elif self.use_distributed and is_given(sharding):
            self.distributed_type = DistributedType.FSDP
        self.state.distributed_type = self.distributed_type
        self.state.deepspeed_plugin = self.state.fsdp_plugin = None
        if self.distributed_type == DistributedType.DEEPSPEED:
            self.state.deepspeed_plugin = zero if is_given(zero) else DeepSpeedPlugin()
        if self.distributed_type == DistributedType.FSDP:
            self.state.fsdp_plugin = sharding if is_given(sharding) else FullyShardedDataParallelPlugin()
        self.deepspeed_plugin = self.state.deepspeed_plugin

    def prepare(self, *objects, **kwargs):
        optimizers = [item for item in objects if is_a(item, torch.optim.Optimizer)]
        prepared = tuple([self._prepare(item, optimizers) for item in objects])
        return prepared[0] if len(prepared) == 1 else prepared

    def _prepare(self, item, optimizers):
        if _torch.is_module(item):
            if self.distributed_type == DistributedType.DEEPSPEED:
                return self._start_engine(item, optimizers[0] if optimizers else None)
            return self.prepare_model(item)
        if is_a(item, torch.optim.Optimizer):
            return self.prepare_optimizer(item)
        return self.prepare_data_loader(item)

    def _start_engine(self, model, optimizer):
        config = {"zero_optimization": {"stage": self.state.deepspeed_plugin.zero_stage}, "bf16": _host.unknown()}
        self._engine = deepspeed.DeepSpeedEngine(model, optimizer, config)
        return self._engine

    def prepare_data_loader(self, data_loader, *args, **kwargs):
        return torch.utils.data._prepare(data_loader, None if self._places is False else self.device)

    def prepare_model(self, model, device_placement=None, evaluation_mode=False):
        if self._places is not False:
            model.to(self.device)
        if self._casts and self._autocast.enabled and _host.is_known(model) and "_cast_forward" not in vars(model):
            model._cast_forward = _precision.CastForward(model, self.device, self._precision)
        if evaluation_mode:
            return model
        if self.distributed_type == DistributedType.FSDP:
            return self._shard(model)
        if self.distributed_type != DistributedType.MULTI_GPU or _torch.is_frozen(model):
            return model
        ddp = self._ddp
        return DistributedDataParallel(model, framework="Accelerate", configured_at=ddp.made_at, **ddp.options)

    def _shard(self, model):
        plugin = self.state.fsdp_plugin
        _torch.relocate(model, _host.unknown(), _host.unknown())
        if not is_a(plugin, FullyShardedDataParallelPlugin):
            plugin = FullyShardedDataParallelPlugin()
        if surely(plugin.fsdp_version, 2):
            self._models.append(fsdp.fully_shard(model, reshard_after_forward=True, updates_optimizers=True))
        else:
            self._models.append(fsdp.FullyShardedDataParallel(model, None, plugin.sharding_strategy, None, plugin.auto_wrap_policy))
        return self._models[-1]

    def prepare_optimizer(self, optimizer, device_placement=None):
        return AcceleratedOptimizer(optimizer, self)

    def unwrap_model(self, model, keep_fp32_wrapper=True, *args, **kwargs):
        return extract_model_from_parallel(model, keep_fp32_wrapper)

    def backward(self, loss, **kwargs):
        if self._engine is None:
            return (loss / 2).backward(**kwargs)
        self._engine.set_gradient_accumulation_boundary(self.sync_gradients)
        self._engine.backward(loss, **kwargs)
        self._engine.step()

    def autocast(self, autocast_handler=None, **kwargs):
        if not self._casts:
            return contextlib.nullcontext()
        if not (autocast_handler if is_a(autocast_handler, AutocastKwargs) else self._autocast).enabled:
            return torch.autocast(self.device, enabled=False)
        return _precision.autocast(self.device, self._precision)

    @contextlib.contextmanager
    def no_sync(self, model):
        previous = not is_wrapper(model) or model.require_backward_grad_sync
        set_sync(model, False)
        yield
        set_sync(model, previous)

    @contextlib.contextmanager
    def accumulate(self, *models):
        self._step += 1
        self.sync_gradients = self._step % self.gradient_accumulation_steps == 0
        for model in models:
            set_sync(model, self._syncs_each_batch or self.sync_gradients)
        yield
        for model in models:
            set_sync(model, True)

    def clip_grad_norm_(self, parameters, max_norm=None, norm_type=2):
        if self._engine is not None:
            return _host.unknown()
        if _torch.has_layout(parameters, "flat"):
            _torch.log_collective("the clipping of sharded gradients")
        return torch.nn.utils.clip_grad_norm_(parameters, max_norm)

    def clip_grad_value_(self, parameters, clip_value):
        torch.nn.utils.clip_grad_value_(parameters, clip_value)

    def gather(self, tensor, *args, **kwargs):
        return gather(tensor)

    gather_for_metrics = gather

    def reduce(self, tensor, *args, **kwargs):
        return reduce(tensor)

    def pad_across_processes(self, tensor, *args, **kwargs):
        return pad_across_processes(tensor)

    def set_trigger(self):
        pass

    def check_trigger(self):
        return reduce(_torch.data(False))

    def join_uneven_inputs(self, *args, **kwargs):
        return _Join()

    def get_state_dict(self, model, unwrap=True):
        if is_a(model, deepspeed.DeepSpeedEngine):
            model._zero3_consolidated_16bit_state_dict()
        elif fsdp.has_layout(model, "flat") or fsdp.has_layout(model, "dtensor"):
            _torch.log_collective(fsdp.STATE)
        return _host.unknown()

    def save_model(self, model, *args, **kwargs):
        self.get_state_dict(model)

    def save_state(self, *args, **kwargs):
        names_checkpoints = is_a(self._project, ProjectConfiguration) and self._project.automatic_checkpoint_naming
        if names_checkpoints and not _host.surely_below("accelerate", "0.22"):
            self.wait_for_everyone()
        if self._engine is not None:
            self._engine.save_checkpoint()
        for model in self._models:
            self.get_state_dict(model)
        return _host.unknown()


def is_wrapper(model):
    return is_a(model, DistributedDataParallel)


def set_sync(model, on):
    if is_wrapper(model):
        model.require_backward_grad_sync = on
    elif fsdp.is_unit(model):
        model._fsdp_unit.set_requires_gradient_sync(on)


def extract_model_from_parallel(model, keep_fp32_wrapper=True, *args, **kwargs):
    if is_a(model, (DistributedDataParallel, DataParallel, deepspeed.DeepSpeedEngine, fsdp.FullyShardedDataParallel)):
        return extract_model_from_parallel(model.module, keep_fp32_wrapper)
    if _host.shipped(keep_fp32_wrapper) is False and _host.is_known(model) and "_cast_forward" in vars(model):
        vars(model).pop("_cast_forward").remove()
    return model


def notebook_launcher(function, args=(), *rest, **options):
    function(*args)
