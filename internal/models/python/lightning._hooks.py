"""The classes that a project derives from."""

import contextlib
from argparse import Namespace

import _host
import _torch
import torch


class Hooks:
    """What modules and callbacks are both told of."""

    def _nothing(self, *args, **kwargs):
        pass

    setup = teardown = on_fit_start = on_fit_end = on_train_start = on_train_end = on_train_epoch_start = _nothing
    on_train_epoch_end = on_train_batch_start = on_train_batch_end = on_before_zero_grad = _nothing
    on_before_backward = on_after_backward = on_before_optimizer_step = on_save_checkpoint = _nothing
    on_load_checkpoint = on_validation_start = on_validation_end = on_validation_epoch_start = _nothing
    on_validation_epoch_end = on_validation_batch_start = on_validation_batch_end = on_test_start = _nothing
    on_test_end = on_test_epoch_start = on_test_epoch_end = on_test_batch_start = on_test_batch_end = _nothing
    on_predict_start = on_predict_end = on_predict_epoch_start = on_predict_epoch_end = _nothing
    on_predict_batch_start = on_predict_batch_end = _nothing


class Callback(Hooks):
    on_sanity_check_start = on_sanity_check_end = Hooks._nothing


class BaseFinetuning(Callback):
    def setup(self, trainer, pl_module, stage=None):
        self.freeze_before_training(pl_module)

    def on_train_epoch_start(self, trainer, pl_module):
        for optimizer in trainer.optimizers:
            self.finetune_function(pl_module, trainer.current_epoch, optimizer)

    @staticmethod
    def freeze(modules, train_bn=True):
        for module in each_module(modules):
            module.requires_grad_(False)
            for layer in module.modules() if train_bn else ():
                if _host.is_known(layer) and isinstance(layer, torch.nn._BatchNorm):
                    layer.requires_grad_(True)

    @staticmethod
    def make_trainable(modules):
        for module in each_module(modules):
            module.requires_grad_(True)

    @staticmethod
    def unfreeze_and_add_param_group(modules, optimizer, *args, **kwargs):
        for module in each_module(modules):
            optimizer.add_param_group({"params": module.requires_grad_(True).parameters()})


def each_module(modules):
    return modules if _host.is_known(modules) and isinstance(modules, (list, tuple)) else [modules]


class BackboneFinetuning(BaseFinetuning):
    def __init__(self, unfreeze_backbone_at_epoch=10, *args, **kwargs):
        self.unfreeze_backbone_at_epoch = unfreeze_backbone_at_epoch

    def freeze_before_training(self, pl_module):
        self.freeze(pl_module.backbone)

    def finetune_function(self, pl_module, epoch, optimizer):
        if epoch == self.unfreeze_backbone_at_epoch:
            self.unfreeze_and_add_param_group(pl_module.backbone, optimizer)


class AttributeDict(Namespace):
    """A missing name is unknown, as the constructor of a subclass may have given it."""

    def __getitem__(self, name):
        return getattr(self, name)

    def __setitem__(self, name, value):
        setattr(self, name, value)

    def get(self, name, default=None):
        return getattr(self, name)


class DataHooks:
    prepare_data = setup = teardown = Hooks._nothing

    def save_hyperparameters(self, *args, **kwargs):
        if not args or (_host.is_known(args[0]) and isinstance(args[0], str)):
            self.hparams = AttributeDict()
            vars(self.hparams).update(_host.callers_parameters())
        else:
            self.hparams = args[0] if not _host.is_known(args[0]) or type(args[0]) is not dict else AttributeDict(**args[0])

    def on_before_batch_transfer(self, batch, dataloader_idx=0):
        return batch

    on_after_batch_transfer = on_before_batch_transfer

    def transfer_batch_to_device(self, batch, device, dataloader_idx=0):
        return torch.utils.data._move(batch, device)


class LightningDataModule(DataHooks):
    pass


class LightningModule(DataHooks, Hooks, torch.nn.Module):
    automatic_optimization = True
    configure_callbacks = configure_model = Hooks._nothing
    _fabric = _trainer = None
    _optimizers = ()

    def log(self, name, value=None, *args, on_step=None, sync_dist=False, rank_zero_only=False, **kwargs):
        if self._trainer is not None and sync_dist and not rank_zero_only:
            self._trainer._reduce_metric(name if _host.is_known(name) and isinstance(name, str) else "", on_step)

    log_dict = log

    def print(self, *args, **kwargs):
        pass

    def all_gather(self, data, group=None, sync_grads=False):
        return self.trainer.strategy.all_gather(data, group, sync_grads)

    def predict_step(self, batch, *args, **kwargs):
        return self(batch)

    def on_validation_model_zero_grad(self):
        self.zero_grad()

    def on_validation_model_eval(self):
        self.eval()

    def on_validation_model_train(self):
        self.train()

    on_test_model_eval = on_predict_model_eval = on_validation_model_eval
    on_test_model_train = on_validation_model_train

    def optimizers(self, use_pl_optimizer=True):
        optimizers = self._optimizers if use_pl_optimizer or self._trainer is None else self._trainer.optimizers
        return optimizers[0] if len(optimizers) == 1 else optimizers

    def lr_schedulers(self):
        return _host.unknown()

    def manual_backward(self, loss, *args, **kwargs):
        if self._trainer is None:
            return loss.backward(**kwargs)
        self._trainer._backward(loss, **kwargs)

    def backward(self, loss, *args, **kwargs):
        if self.automatic_optimization and not kwargs:
            _torch.backward_for_hook(loss)
        else:
            loss.backward(**kwargs)

    def optimizer_step(self, epoch, batch_idx, optimizer, optimizer_closure=None):
        optimizer.step(closure=optimizer_closure)

    def optimizer_zero_grad(self, epoch, batch_idx, optimizer, *args):
        optimizer.zero_grad()

    configure_gradient_clipping = clip_gradients = Hooks._nothing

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
        return self.requires_grad_(False).eval()

    def unfreeze(self):
        return self.requires_grad_(True).train()

    @classmethod
    def load_from_checkpoint(cls, *args, **kwargs):
        """The module goes where the checkpoint's tensors are."""
        return _torch.relocate(cls(**_host.unknown()), _host.unknown(), None)


def overrides(module, name):
    return getattr(type(module), name) is not getattr(LightningModule, name)
