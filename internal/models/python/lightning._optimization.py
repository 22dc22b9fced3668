"""One batch of training."""

import contextlib

import _host
import _torch
import accelerate
import torch
from lightning._hooks import overrides
from lightning._strategies import through


def optimizers_in(configured):
    if not _host.is_known(configured):
        return [configured]
    if configured is None:
        return []
    if isinstance(configured, dict):
        return [configured["optimizer"]]
    if not isinstance(configured, (list, tuple)):
        return [configured]
    if _host.is_known(configured[0]) and isinstance(configured[0], (list, tuple)):
        return list(configured[0])
    return [optimizers_in(item)[0] for item in configured]


class Once:
    """A closure that tells whether it was called, since an unknown optimizer calls it unseen."""

    def __init__(self, function):
        self.function, self.called = function, False

    def call(self):
        self.called = True
        return self.function()

    def ensure(self):
        if not self.called:
            self.call()


class LightningOptimizer:
    def __init__(self, optimizer, trainer):
        self.optimizer, self._trainer = optimizer, trainer

    def __getattr__(self, name):
        return getattr(self.optimizer, name)

    def zero_grad(self, *args, **kwargs):
        self.optimizer.zero_grad(*args, **kwargs)

    def step(self, closure=None, **kwargs):
        trainer, optimizer = self._trainer, self.optimizer

        def prepare():
            loss = None if closure is None else closure()
            trainer._notify("on_before_optimizer_step", optimizer)
            if trainer.lightning_module.automatic_optimization:
                trainer.lightning_module.configure_gradient_clipping(optimizer, trainer.gradient_clip_val, trainer.gradient_clip_algorithm)
            return loss

        if closure is None or not _host.defines(optimizer, "step"):
            prepare()
            return optimizer.step()
        once = Once(prepare)
        loss = optimizer.step(closure=once.call)
        once.ensure()
        return loss

    @contextlib.contextmanager
    def toggle_model(self, sync_grad=True):
        accelerate.set_sync(self._trainer.model, sync_grad)
        with self._trainer.lightning_module.toggled_optimizer(self):
            yield
        accelerate.set_sync(self._trainer.model, True)


class Optimization:
    """The part of the Trainer that turns a batch into a step."""

    def _train_batch(self, batch, index):
        model = self.lightning_module
        if not model.automatic_optimization:
            return self._step_manually(batch, index)
        if len(model._optimizers) <= 1:
            return self._step(model._optimizers[0] if model._optimizers else _host.unknown(), batch, index)
        # Before 2.0, each optimizer had its turn.
        for number, optimizer in enumerate(model._optimizers):
            model.toggle_optimizer(optimizer)
            self._step(optimizer, batch, index, number)
            model.untoggle_optimizer()
        return _host.unknown()

    def _step_manually(self, batch, index):
        def step():
            output = self.lightning_module.training_step(batch, index)
            if accelerate.is_wrapper(self.model):
                self.model.require_backward_grad_sync = False
            return output

        with self.strategy._autocast():
            output = through(self.model, step)
        accelerate.set_sync(self.model, True)
        return output

    def _step(self, optimizer, batch, index, *number):
        model, window, outputs = self.lightning_module, self._window, {}

        def closure():
            with torch.enable_grad():
                with self.strategy._autocast():
                    loss = through(self.model, model.training_step, batch, index, *number)
                if _host.is_known(loss) and isinstance(loss, dict):
                    outputs.update(loss)
                    loss = loss["loss"]
                if index % window == 0:
                    self._notify("on_before_zero_grad", optimizer.optimizer)
                    model.optimizer_zero_grad(self.current_epoch, index, optimizer.optimizer, *number)
                if loss is not None:
                    self._backward(loss)
                outputs["loss"] = _torch.data(True)
                return loss

        once = Once(closure)
        if (index + 1) % window != 0:
            accelerate.set_sync(self.model, False)
            once.call()
            accelerate.set_sync(self.model, True)
        elif self._has_old_step:
            _torch.call_later(model.optimizer_step)
            optimizer.step(closure=once.call)
        else:
            model.optimizer_step(self.current_epoch, index, optimizer, once.call)
        once.ensure()
        return outputs

    def _backward(self, loss, **kwargs):
        model = self.lightning_module
        if accelerate.is_wrapper(self.model) and not model.automatic_optimization:
            _torch.prepare_reduction(self.model._replica, loss, self.model.require_backward_grad_sync)
        self._notify("on_before_backward", loss)
        model.backward(loss, **kwargs)
        self._notify("on_after_backward")


def has_old_step(model):
    """Before 2.0 the hook had more parameters, and others in each release. Such a hook is not run."""
    return overrides(model, "optimizer_step") and len(_host.parameters_of(model.optimizer_step)) not in (0, 4)
