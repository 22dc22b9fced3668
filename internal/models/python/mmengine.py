import contextlib

import _host
import _torch
import mmcv
import torch
from mmcv import *
from torch import nn

__exports_inner__ = True


def build(described):
    """mmengine takes an object, or a dict that describes one."""
    return mmcv.build_from_cfg(described) if mmcv.is_mapping(described) else described


def is_projects(described):
    return not mmcv.is_mapping(described) or ("type" in described and mmcv.definition_for(described) is not None)


class BaseDataPreprocessor(nn.Module):
    def forward(self, data, training=False):
        return data

    def cast_data(self, data):
        return data


ImgDataPreprocessor = BaseDataPreprocessor


def run_forward(self, data, mode):
    if _host.is_known(data) and isinstance(data, (list, tuple)):
        return self(*data, mode=mode)
    return self(**data, mode=mode)


class BaseModel(mmcv.BaseModule):
    _run_forward = run_forward

    def __init__(self, data_preprocessor=None, init_cfg=None):
        super().__init__()
        is_given = data_preprocessor is not None and _host.is_known(data_preprocessor) and is_projects(data_preprocessor)
        self.data_preprocessor = build(data_preprocessor) if is_given else BaseDataPreprocessor()

    def train_step(self, data, optim_wrapper):
        with optim_wrapper.optim_context(self):
            losses = self._run_forward(self.data_preprocessor(data, True), mode="loss")
        loss, log_vars = self.parse_losses(losses)
        optim_wrapper.update_params(loss)
        return log_vars

    def val_step(self, data):
        return self._run_forward(self.data_preprocessor(data, False), mode="predict")

    test_step = val_step

    def parse_losses(self, losses):
        """Only the entries with `loss` in their names are trained on."""
        if _host.is_known(losses):
            losses = [value for name, value in losses.items() if not _host.is_known(name) or "loss" in name]
        return _torch.differentiable_copy(losses), _host.unknown()


class MMDistributedDataParallel(nn.parallel.DistributedDataParallel):
    _run_forward = run_forward

    def __init__(self, module, detect_anomalous_params=False, **kwargs):
        super().__init__(module, framework="mmcv", **kwargs)

    def train_step(self, data, optim_wrapper):
        """The module's own `train_step` does not run."""
        with optim_wrapper.optim_context(self):
            losses = self._run_forward(self.module.data_preprocessor(data, training=True), mode="loss")
        loss, log_vars = self.module.parse_losses(losses)
        optim_wrapper.update_params(loss)
        return log_vars

    def val_step(self, data):
        return self.module.val_step(data)

    def test_step(self, data):
        return self.module.test_step(data)


class OptimWrapper:
    """Each update steps: accumulation only repeats the forward and the backward."""

    def __init__(self, optimizer, *args, **kwargs):
        self.optimizer = optimizer

    @property
    def param_groups(self):
        return self.optimizer.param_groups

    def optim_context(self, model):
        return contextlib.nullcontext()

    def scale_loss(self, loss):
        return loss

    def should_update(self):
        return True

    def backward(self, loss, **kwargs):
        if kwargs:
            loss.backward(**kwargs)
        else:
            _torch.backward_for_hook(loss)

    def step(self, **kwargs):
        self.optimizer.step(**kwargs)

    def zero_grad(self, **kwargs):
        self.optimizer.zero_grad(**kwargs)

    def update_params(self, loss, step_kwargs=None, zero_kwargs=None):
        self.backward(self.scale_loss(loss))
        self.step()
        self.zero_grad()


class AmpOptimWrapper(OptimWrapper):
    def __init__(self, loss_scale=None, dtype=None, use_fsdp=False, **kwargs):
        super().__init__(**kwargs)

    def optim_context(self, model):
        return torch.autocast("cuda")


def build_optim_wrapper(model, cfg):
    if not mmcv.is_mapping(cfg):
        return cfg
    if "optimizer" not in cfg or is_projects(cfg):
        return _host.unknown()
    kind = AmpOptimWrapper if _host.shipped(cfg.get("type")) == "AmpOptimWrapper" else OptimWrapper
    return kind(optimizer=mmcv.build_optimizer(model))


class Hook:
    pass


class Runner:
    """One epoch stands for all. Only the project's own hooks run, in the order in which they are listed."""

    def __init__(self, model, work_dir=None, *, cfg=None, **options):
        self.cfg, self._options = {} if cfg is None else cfg, options
        self.distributed = _host.launched() and options.get("launcher", "none") != "none"
        self.rank, self.world_size = (_host.rank(), _host.world_size()) if self.distributed else (0, 1)
        if self.distributed:
            _torch.init_process_group("nccl")
        self.model = self.wrap_model(self.cfg.get("model_wrapper_cfg"), _torch.relocate(build(model), _host.unknown(), None))
        self._hooks = [build(hook) for hook in options.get("custom_hooks") or () if is_projects(hook)]

    @classmethod
    def from_cfg(cls, cfg):
        names = ("optim_wrapper", "train_cfg", "val_cfg", "custom_hooks")
        return cls(model=cfg["model"], cfg=cfg, launcher=cfg.get("launcher", "none"), **{name: cfg.get(name) for name in names})

    def wrap_model(self, model_wrapper_cfg, model):
        if not self.distributed:
            return model
        if model_wrapper_cfg is None:
            search = self.cfg.get("find_unused_parameters", False)
            return MMDistributedDataParallel(model, broadcast_buffers=False, find_unused_parameters=search)
        if mmcv.is_mapping(model_wrapper_cfg) and model_wrapper_cfg.get("type", "MMDistributedDataParallel") == "MMDistributedDataParallel":
            return MMDistributedDataParallel(model, **{key: value for key, value in model_wrapper_cfg.items() if key != "type"})
        return model

    def register_hook(self, hook, priority=None):
        if is_projects(hook):
            self._hooks.append(build(hook))

    def call_hook(self, fn_name, **kwargs):
        for hook in self._hooks:
            if _host.defines(hook, fn_name):
                getattr(hook, fn_name)(self, **kwargs)

    def train(self):
        self.optim_wrapper = build_optim_wrapper(self.model, self._options.get("optim_wrapper"))
        self.call_hook("before_run")
        self.call_hook("before_train")
        self.call_hook("before_train_epoch")
        self.model.train()
        for batch in torch.utils.data.DataLoader(None, sampler=_host.unknown()):
            self.call_hook("before_train_iter", batch_idx=_host.counter(), data_batch=batch)
            outputs = self._train_step(batch)
            self.call_hook("after_train_iter", batch_idx=_host.counter(), data_batch=batch, outputs=outputs)
        self.call_hook("after_train_epoch")
        if self._options.get("val_cfg") is not None:
            self._validate()
        self.call_hook("after_train")
        self.call_hook("after_run")
        return self.model

    def _inner(self):
        return self.model.module if _host.is_known(self.model) and isinstance(self.model, MMDistributedDataParallel) else self.model

    def _train_step(self, batch):
        inner = self._inner()
        if _host.is_known(inner) and not isinstance(inner, mmcv.Assembly) and _host.defines(inner, "train_step"):
            return self.model.train_step(batch, optim_wrapper=self.optim_wrapper)
        # A toolbox has the class or its base, and with it BaseModel's step.
        return OptimWrapper(mmcv.build_optimizer(inner)).update_params(self.model(**batch, mode="loss"))

    def _validate(self):
        self.call_hook("before_val")
        self.call_hook("before_val_epoch")
        self.model.eval()
        with torch.no_grad():
            batch = _torch.batch(True)
            self.call_hook("before_val_iter", batch_idx=0, data_batch=batch)
            outputs = self.model.val_step(batch) if _host.defines(self._inner(), "val_step") else _host.unknown()
            self.call_hook("after_val_iter", batch_idx=0, data_batch=batch, outputs=outputs)
        self.call_hook("after_val_epoch", metrics=_host.unknown())
        self.call_hook("after_val")
