import contextlib
from argparse import Namespace

import _host
import _torch
import torch
from lightning.fabric import Fabric, Processes
from torch.nn.parallel import DistributedDataParallel

__exports_inner__ = True


class DDPStrategy:
    def __init__(self, *args, **options):
        self.options, self.made_at = options, _torch.here()


DDPPlugin = DDPStrategy


class LightningDataModule:
    pass


class Callback:
    pass


class LightningModule(torch.nn.Module):
    automatic_optimization = True
    _optimizers = _callbacks = ()

    def save_hyperparameters(self, *args, **kwargs):
        self.hparams = Namespace(**_host.callers_parameters())

    def log(self, *args, sync_dist=False, rank_zero_only=False, **kwargs):
        if sync_dist and not rank_zero_only:
            self.trainer.strategy.all_reduce(None)

    log_dict = log

    def setup(self, *args, **kwargs):
        pass

    clip_gradients = validation_step = configure_callbacks = optimizer_step = setup

    def on_before_batch_transfer(self, batch, *args):
        return batch

    on_after_batch_transfer = on_before_batch_transfer

    def optimizers(self, use_pl_optimizer=True):
        return self._optimizers[0] if len(self._optimizers) == 1 else self._optimizers

    def manual_backward(self, loss, *args, **kwargs):
        self._notify("on_before_backward", loss)
        loss.backward(**kwargs)
        self._notify("on_after_backward")

    def _notify(self, name, *args):
        for callback in self._callbacks:
            if _host.defines(callback, name):
                getattr(callback, name)(self.trainer, self, *args)
        if _host.defines(self, name):
            getattr(self, name)(*args)

    def backward(self, loss, *args, **kwargs):
        _torch.backward_for_hook(loss)

    def toggle_optimizer(self, optimizer, *args):
        everything = [p for other in self._optimizers for group in other.param_groups for p in group["params"]]
        self._toggled = {p: p.requires_grad for p in everything}
        for parameter in everything:
            parameter.requires_grad = False
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                parameter.requires_grad = self._toggled[parameter]

    def untoggle_optimizer(self, *args):
        for parameter, required in self._toggled.items():
            parameter.requires_grad = required

    @contextlib.contextmanager
    def toggled_optimizer(self, optimizer):
        self.toggle_optimizer(optimizer)
        yield
        self.untoggle_optimizer()

    def freeze(self):
        self.requires_grad_(False).eval()

    def unfreeze(self):
        self.requires_grad_(True).train()

    def all_gather(self, data, group=None, sync_grads=False):
        return self.trainer.strategy.all_gather(data, group, sync_grads)

    @classmethod
    def load_from_checkpoint(cls, *args, **kwargs):
        return cls(**_host.unknown())


def rank_zero_only(function):
    return lambda *args, **kwargs: function(*args, **kwargs) if not _host.launched() or _host.rank() == 0 else None


def optimizers_in(configured):
    if not _host.is_known(configured):
        return [configured]
    if isinstance(configured, dict):
        return [configured["optimizer"]]
    if not isinstance(configured, (list, tuple)):
        return [configured]
    if _host.is_known(configured[0]) and isinstance(configured[0], (list, tuple)):
        return list(configured[0])
    return [optimizers_in(item)[0] for item in configured]


def ddp_options(strategy, devices):
    """The wrapper's options and where they are given, or None if the strategy uses no wrapper."""
    searches = _host.surely_below("pytorch-lightning", "2.0")
    if not _host.is_known(strategy):
        return None
    if isinstance(strategy, DDPStrategy):
        return {"find_unused_parameters": searches, "configured_at": strategy.made_at, **strategy.options}
    strategy = _host.shipped(strategy)
    if _host.is_known(devices) and isinstance(devices, list):
        devices = len(devices)
    several = _host.is_known(devices) and (isinstance(devices, int) and devices > 1)
    if isinstance(strategy, str) and strategy.startswith("ddp"):
        return {"find_unused_parameters": strategy.endswith("true") or (searches and not strategy.endswith("false"))}
    return {"find_unused_parameters": searches} if several and strategy in ("auto", None) else None


def listed(callbacks):
    if not _host.is_known(callbacks) or callbacks is None:
        return []
    return [item for item in callbacks if _host.is_known(item)] if isinstance(callbacks, (list, tuple)) else [callbacks]


class Trainer:
    def __init__(self, *args, strategy="auto", devices="auto", sync_batchnorm=False, callbacks=None, **kwargs):
        self.callbacks = listed(callbacks)
        self._ddp = ddp_options(strategy, devices)
        self._made_at, self._synchronises_norms = _torch.here(), sync_batchnorm
        self.strategy = Processes(self._ddp is not None or _host.launched())
        self.world_size, self.is_global_zero = self.strategy.world_size, self.strategy.is_global_zero
        self.global_rank = self.local_rank = self.strategy.global_rank

    def save_checkpoint(self, *args, **kwargs):
        self.strategy.barrier()

    @classmethod
    def add_argparse_args(cls, parser, **options):
        parser._abbreviates = False  # a flag may be one of the trainer's
        return parser

    @classmethod
    def from_argparse_args(cls, args, **kwargs):
        return cls(**kwargs)

    def fit(self, model, *args, **kwargs):
        if not _host.is_known(model):
            return
        model.trainer, model.global_rank, model.local_rank = self, self.global_rank, self.local_rank
        model._callbacks = self.callbacks + listed(model.configure_callbacks())
        model.setup("fit")
        # Its arguments differ between versions, so it is not run.
        _torch.call_later(model.optimizer_step)
        if self._synchronises_norms:
            torch.nn.SyncBatchNorm.convert_sync_batchnorm(model)
        self._wrapper = None
        if self._ddp is not None:
            _torch.init_process_group(_host.unknown())
            if model.automatic_optimization:
                options = {"configured_at": self._made_at, **self._ddp}
                self._wrapper = DistributedDataParallel(model, framework="Lightning", **options)
        model._optimizers = optimizers_in(model.configure_optimizers())
        model._notify("on_fit_start")
        model.train()
        model._notify("on_train_start")
        model._notify("on_train_epoch_start")
        for index, batch in enumerate(torch.utils.data.DataLoader(None, sampler=_host.unknown())):
            model.global_step = index
            batch = model.on_after_batch_transfer(model.on_before_batch_transfer(batch, 0), 0)
            model._notify("on_train_batch_start", batch, index)
            model._notify("on_train_batch_end", self._train_batch(model, batch, index), batch, index)
        with torch.no_grad():
            model.validation_step(_torch.data(True), 0)
            model._notify("on_validation_epoch_end")
        model._notify("on_train_epoch_end")
        model._notify("on_train_end")

    def _train_batch(self, model, batch, index):
        if not model.automatic_optimization:
            return model.training_step(batch, index)
        if len(model._optimizers) == 1:
            return self._optimize(model, model._optimizers[0], batch, index)
        for number, optimizer in enumerate(model._optimizers):
            model.toggle_optimizer(optimizer)
            self._optimize(model, optimizer, batch, index, number)
            model.untoggle_optimizer()

    def _optimize(self, model, optimizer, *args):
        step = model.training_step
        loss = step(*args) if self._wrapper is None else self._wrapper._around(step, *args)
        if _host.is_known(loss) and isinstance(loss, dict):
            loss = loss["loss"]
        model._notify("on_before_zero_grad", optimizer)
        optimizer.zero_grad()
        if loss is not None:
            model._notify("on_before_backward", loss)
            model.backward(loss)
            model._notify("on_after_backward")
        model._notify("on_before_optimizer_step", optimizer)
        optimizer.step()
        return _host.unknown()
