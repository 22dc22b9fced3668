import contextlib

import _host
import _torch
import torch
from torch.distributed import _gather_for_framework, _Join, _reduce_for_framework
from torch.nn.parallel import DistributedDataParallel

__exports_inner__ = True


class DistributedDataParallelKwargs:
    def __init__(self, **options):
        self.options, self.made_at = options, _torch.here()


class DistributedType:
    NO = "NO"
    MULTI_CPU = "MULTI_CPU"
    MULTI_GPU = "MULTI_GPU"
    DEEPSPEED = "DEEPSPEED"
    FSDP = "FSDP"
    MEGATRON_LM = "MEGATRON_LM"
    TPU = XLA = "XLA"


class ProjectConfiguration:
    def __init__(self, project_dir=None, logging_dir=None, automatic_checkpoint_naming=False, *args, **kwargs):
        self.automatic_checkpoint_naming = automatic_checkpoint_naming


class AcceleratedOptimizer:
    """Steps and clears only on the last micro-batch of a window."""

    def __init__(self, optimizer, accelerator):
        self.optimizer, self.accelerator = optimizer, accelerator

    def __getattr__(self, name):
        return getattr(self.optimizer, name)

    def step(self, closure=None):
        if self.accelerator.sync_gradients:
            self.optimizer.step(closure)

    def zero_grad(self, set_to_none=None):
        if self.accelerator.sync_gradients:
            self.optimizer.zero_grad(set_to_none)


class PartialState:
    def __init__(self, *args, **kwargs):
        self.use_distributed = _host.launched()
        self.distributed_type = DistributedType.MULTI_GPU if self.use_distributed else DistributedType.NO
        self.num_processes = _host.world_size() if self.use_distributed else 1
        self.process_index = self.local_process_index = _host.rank() if self.use_distributed else 0
        self.is_main_process = self.is_local_main_process = self.process_index == 0
        if self.use_distributed:
            _torch.init_process_group(_host.unknown())

    def wait_for_everyone(self):
        if self.use_distributed:
            torch.distributed.barrier()

    def main_process_first(self):
        self.wait_for_everyone()
        return contextlib.nullcontext()

    def on_main_process(self, function):
        return lambda *args, **kwargs: function(*args, **kwargs) if self.is_main_process else None

    def print(self, *args, **kwargs):
        pass

    local_main_process_first = main_process_first
    on_local_main_process = on_main_process


class Accelerator(PartialState):
    def __init__(self, *args, gradient_accumulation_steps=1, kwargs_handlers=None, deepspeed_plugin=None, **kwargs):
        super().__init__()
        self.gradient_accumulation_steps = gradient_accumulation_steps
        self.sync_gradients = True
        self._project = kwargs.get("project_config")
        self._step = _host.counter()
        deepspeed = deepspeed_plugin is not None or _host.strategy() == DistributedType.DEEPSPEED
        fsdp = kwargs.get("fsdp_plugin") is not None or _host.strategy() == DistributedType.FSDP
        self._wraps = self.use_distributed and not deepspeed and not fsdp
        if self.use_distributed and not self._wraps:
            self.distributed_type = DistributedType.DEEPSPEED if deepspeed else DistributedType.FSDP
        self._ddp = DistributedDataParallelKwargs()
        for handler in kwargs_handlers or ():
            if not _host.is_known(handler):
                self._ddp.options = _host.unknown() if _host.is_lost(handler) else self._ddp.options
            elif isinstance(handler, DistributedDataParallelKwargs):
                self._ddp = handler

    def prepare(self, *objects, **kwargs):
        prepared = tuple(self._prepare(item) for item in objects)
        return prepared[0] if len(prepared) == 1 else prepared

    def _prepare(self, item):
        if _torch.is_module(item):
            return self.prepare_model(item)
        if _host.is_known(item) and isinstance(item, torch.optim.Optimizer):
            return self.prepare_optimizer(item)
        return self.prepare_data_loader(item)

    def prepare_data_loader(self, data_loader, *args, **kwargs):
        return torch.utils.data._prepare(data_loader)

    def prepare_model(self, model, device_placement=None, evaluation_mode=False):
        model.to(self.device)
        if not self._wraps or evaluation_mode:
            return model
        ddp = self._ddp
        return DistributedDataParallel(model, framework="Accelerate", configured_at=ddp.made_at, **ddp.options)

    def prepare_optimizer(self, optimizer, device_placement=None):
        return AcceleratedOptimizer(optimizer, self)

    def unwrap_model(self, model, *args, **kwargs):
        return extract_model_from_parallel(model)

    def backward(self, loss, **kwargs):
        (loss / 2).backward(**kwargs)

    def autocast(self, *args, **kwargs):
        return torch.autocast("cuda")

    def no_sync(self, model):
        return model.no_sync() if is_wrapper(model) else contextlib.nullcontext()

    @contextlib.contextmanager
    def accumulate(self, *models):
        self._step += 1
        self.sync_gradients = self._step % self.gradient_accumulation_steps == 0
        wrappers = [model for model in models if is_wrapper(model)]
        for model in wrappers:
            model.require_backward_grad_sync = self.sync_gradients
        yield
        for model in wrappers:
            model.require_backward_grad_sync = True

    def clip_grad_norm_(self, parameters, *args, **kwargs):
        return torch.FloatTensor()

    def gather(self, tensor, *args, **kwargs):
        return gather(tensor)

    gather_for_metrics = gather

    def reduce(self, tensor, *args, **kwargs):
        return reduce(tensor)

    def pad_across_processes(self, tensor, *args, **kwargs):
        reduce(tensor)
        return tensor

    def set_trigger(self):
        pass

    def check_trigger(self):
        return reduce(None)

    def join_uneven_inputs(self, *args, **kwargs):
        return _Join()

    def save_state(self, *args, **kwargs):
        project = self._project
        if _host.is_known(project) and project is not None and project.automatic_checkpoint_naming:
            self.wait_for_everyone()


def gather(tensor):
    return _gather_for_framework("gather", tensor) if _host.launched() else _torch.data(False)


def reduce(tensor, *args, **kwargs):
    return _reduce_for_framework("all_reduce") if _host.launched() else _torch.data(False)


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


def is_wrapper(model):
    return _host.is_known(model) and isinstance(model, DistributedDataParallel)


def extract_model_from_parallel(model, *args, **kwargs):
    return model.module if is_wrapper(model) else model


def notebook_launcher(function, args=(), **options):
    function(*args)
