import _host
import _torch
import torch
from _known import is_given, is_shipped_as
from lightning._hooks import DataHooks, LightningDataModule, overrides
from lightning._optimization import LightningOptimizer, Optimization, has_old_step, optimizers_in
from lightning._strategies import DDPStrategy, choose_strategy, through
from lightning.pytorch.loggers import Logger

# Only releases before 2.0 accept these.
OLD_OPTIONS = ("gpus", "distributed_backend", "resume_from_checkpoint", "checkpoint_callback", "progress_bar_refresh_rate", "amp_backend")
OLD_HOOKS = ("training_epoch_end", "validation_epoch_end", "test_epoch_end")


def listed(items):
    """The known ones among one or several."""
    if not _host.is_known(items) or items is None:
        return []
    return [item for item in items if _host.is_known(item)] if isinstance(items, (list, tuple)) else [items]


def batches_of(loader):
    """The Trainer gives each rank its own batches, and sets the epoch."""
    if _host.is_known(loader) and type(loader) is torch.utils.data.DataLoader:
        return torch.utils.data._prepare(loader)
    return torch.utils.data.DataLoader(None, sampler=_host.unknown())


class Trainer(Optimization):
    training = validating = testing = predicting = sanity_checking = False
    datamodule = lightning_module = model = None
    current_epoch = global_step = 0
    _in_training_batch = False

    def __init__(
        self,
        *args,
        accelerator="auto",
        strategy="auto",
        devices="auto",
        num_nodes=1,
        precision=None,
        callbacks=None,
        max_epochs=None,
        limit_val_batches=None,
        num_sanity_val_steps=None,
        accumulate_grad_batches=1,
        gradient_clip_val=None,
        gradient_clip_algorithm=None,
        inference_mode=True,
        sync_batchnorm=False,
        plugins=None,
        **options,
    ):
        self.callbacks, self.optimizers, self._metrics = listed(callbacks), [], {}
        self.max_epochs, self.num_nodes, self.accumulate_grad_batches = max_epochs, num_nodes, accumulate_grad_batches
        self.gradient_clip_val, self.gradient_clip_algorithm = gradient_clip_val, gradient_clip_algorithm
        self._validates, self._checks_sanity = not is_shipped_as(limit_val_batches, 0), not is_shipped_as(num_sanity_val_steps, 0)
        self._infers, self._synchronises_norms = not is_shipped_as(inference_mode, False), sync_batchnorm
        window = _host.shipped(accumulate_grad_batches)
        self._window = window if _host.is_known(window) and isinstance(window, int) else 1
        self._is_old = _host.surely_below("pytorch-lightning", "2.0") or any(_host.shipped(name in options) is True for name in OLD_OPTIONS)
        if self._is_old:
            strategy, devices = old_strategy(strategy, options.get("distributed_backend", accelerator), plugins), old_devices(devices, options)
            if is_shipped_as(accelerator, "auto") and any(is_shipped_as(options.get("gpus"), none) for none in (None, 0)):
                accelerator = "cpu"
        self.strategy = choose_strategy(strategy, accelerator, devices, num_nodes, precision)
        self.logger = None if is_shipped_as(options.get("logger"), False) else Logger()
        self.world_size, self.is_global_zero = self.strategy.world_size, self.strategy.is_global_zero
        self.global_rank = self.local_rank = self.strategy.global_rank

    @classmethod
    def add_argparse_args(cls, parser, **options):
        parser._abbreviates = False  # a flag may be one of the trainer's
        return parser

    @classmethod
    def from_argparse_args(cls, args, **kwargs):
        return cls(**{"gpus": _host.unknown(), **kwargs})

    def fit(self, model, train_dataloaders=None, val_dataloaders=None, datamodule=None, *args, **kwargs):
        if not _host.is_known(model):
            return
        self._set_up(model, "fit", train_dataloaders, datamodule)
        if self._synchronises_norms and self.strategy._several:
            torch.nn.SyncBatchNorm.convert_sync_batchnorm(model)
        self._is_old = self._is_old or any(_host.defines(model, name) for name in OLD_HOOKS) or takes_turns(model)
        self._has_old_step = has_old_step(model)
        self.model = self.strategy.model = self.strategy._wrap(model, "Lightning", self._is_old)
        self.optimizers = optimizers_in(model.configure_optimizers())
        model._optimizers = [LightningOptimizer(optimizer, self) for optimizer in self.optimizers]
        self._notify("on_fit_start")
        validation = self._loader("val_dataloader", val_dataloaders) if self._validates and _host.defines(model, "validation_step") else None
        if self._resets_modes():
            model.train()
        if is_given(validation) and self._checks_sanity and _host.can_spare():
            self._tell_callbacks("on_sanity_check_start")
            self._evaluate("validation", "sanity_checking", validation)
            self._tell_callbacks("on_sanity_check_end")
        training = self._loader("train_dataloader", kwargs.get("train_dataloader", train_dataloaders))
        self.training = True
        self._notify("on_train_start")
        for epoch in range(1) if is_shipped_as(self.max_epochs, 1) else _host.stream(lambda index: index):
            self.current_epoch = model.current_epoch = epoch
            self._train_epoch(training, validation)
            if not _host.can_spare():
                break
        self._notify("on_train_end")
        self.training = False
        self._notify("on_fit_end")
        self._tear_down("fit")

    def validate(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **kwargs):
        return self._run("validate", "validation", "validating", "val_dataloader", model, dataloaders, datamodule)

    def test(self, model=None, dataloaders=None, ckpt_path=None, verbose=True, datamodule=None, **kwargs):
        return self._run("test", "test", "testing", "test_dataloader", model, dataloaders, datamodule)

    def predict(self, model=None, dataloaders=None, datamodule=None, *args, **kwargs):
        return self._run("predict", "predict", "predicting", "predict_dataloader", model, dataloaders, datamodule)

    def save_checkpoint(self, *args, **kwargs):
        if self.lightning_module is not None:
            self._notify("on_save_checkpoint", _host.unknown())
        if not _host.surely_below("pytorch-lightning", "2.1"):
            self.strategy.barrier()

    def _run(self, stage, loop, flag, hook, model, loaders, datamodule):
        model = model if is_given(model) else self.lightning_module
        if _host.is_known(model) and _host.defines(model, loop + "_step"):
            self._set_up(model, stage, loaders, datamodule)
            self._evaluate(loop, flag, self._loader(hook, loaders))
            self._tear_down(stage)
        return _host.unknown()

    def _set_up(self, model, stage, loaders, datamodule):
        if _host.is_known(loaders) and isinstance(loaders, LightningDataModule):
            datamodule = loaders
        if is_given(datamodule):
            self.datamodule = datamodule
        self.lightning_module = self.model = model
        model.trainer = model._trainer = self
        model.global_rank, model.local_rank = self.global_rank, self.local_rank
        model.logger = self.logger
        model.current_epoch, model.global_step = self.current_epoch, self.global_step
        for added in listed(model.configure_callbacks()):
            self.callbacks = [callback for callback in self.callbacks if type(callback) is not type(added)] + [added]
        self.strategy._start()
        for data in listed(self.datamodule):
            data.trainer = self
        if self.local_rank == 0:
            for owner in [*listed(self.datamodule), model]:
                owner.prepare_data()
        for data in listed(self.datamodule):
            data.setup(stage)
        self._notify("setup", stage)
        model.configure_model()
        self.strategy._convert(model)
        model.device = self.strategy.root_device

    def _tear_down(self, stage):
        # The module is left on the CPU, from where the program may move it again.
        _torch.relocate(self.lightning_module, "cpu", None).device = _host.unknown()
        for data in listed(self.datamodule):
            data.teardown(stage)
        self._notify("teardown", stage)

    def _loader(self, hook, given):
        """None if there is none."""
        if is_given(given) and not (_host.is_known(given) and isinstance(given, LightningDataModule)):
            return given
        if not _host.is_known(self.datamodule):
            return _host.unknown()
        for owner in (self.datamodule, self.lightning_module):
            if _host.defines(owner, hook) or (owner is not None and hook in vars(owner)):
                return getattr(owner, hook)()
        return None

    def _tell_callbacks(self, name, *args):
        for callback in self.callbacks:
            if _host.defines(callback, name):
                getattr(callback, name)(self, self.lightning_module, *args)

    def _notify(self, name, *args):
        self._tell_callbacks(name, *args)
        getattr(self.lightning_module, name)(*args)

    def _transfer(self, batch):
        def owner(name):
            data = self.datamodule
            return data if _host.defines(data, name) and getattr(type(data), name) is not getattr(DataHooks, name) else self.lightning_module

        batch = _torch.relocate(batch, None, self.strategy._true_dtype())
        batch = owner("on_before_batch_transfer").on_before_batch_transfer(batch, 0)
        batch = owner("transfer_batch_to_device").transfer_batch_to_device(batch, self.strategy.root_device, 0)
        return owner("on_after_batch_transfer").on_after_batch_transfer(batch, 0)

    def _train_epoch(self, training, validation):
        model = self.lightning_module
        self._notify("on_train_epoch_start")
        for index, batch in enumerate(batches_of(training)):
            batch = self._transfer(batch)
            self._in_training_batch = True
            self._notify("on_train_batch_start", batch, index)
            outputs = self._train_batch(batch, index)
            self.global_step += 1
            model.global_step = self.global_step
            self._notify("on_train_batch_end", outputs, batch, index)
            self._in_training_batch = False
        if is_given(validation):
            model.on_validation_model_zero_grad()
            self.training, pending, self._metrics = False, self._metrics, {}
            self._evaluate("validation", "validating", validation)
            self.training, self._metrics = True, pending
        self._notify("on_train_epoch_end")
        self._reduce_metrics()

    def _resets_modes(self):
        return self._is_old or _host.below("pytorch-lightning", "2.2")

    def _evaluate(self, loop, flag, loader):
        model, modes = self.lightning_module, _torch.save_modes(self.lightning_module)
        setattr(self, flag, True)
        with torch.inference_mode() if self._infers else torch.no_grad():
            getattr(model, f"on_{loop}_model_eval")()
            self._notify(f"on_{loop}_start")
            self._notify(f"on_{loop}_epoch_start")
            for index, batch in enumerate(batches_of(loader)):
                batch = self._transfer(batch)
                self._notify(f"on_{loop}_batch_start", batch, index)
                with self.strategy._autocast():
                    outputs = through(self.model, getattr(model, loop + "_step"), batch, index)
                self._notify(f"on_{loop}_batch_end", outputs, batch, index)
                if not _host.can_spare():
                    break
            self._notify(f"on_{loop}_epoch_end")
            self._reduce_metrics()
            self._notify(f"on_{loop}_end")
            if loop != "predict" and (overrides(model, f"on_{loop}_model_train") or self._resets_modes()):
                getattr(model, f"on_{loop}_model_train")()
            else:
                _torch.restore_modes(modes)
        setattr(self, flag, False)

    def _reduce_metric(self, name, on_step):
        """A metric of a step is reduced at once, and one of an epoch when that ends."""
        if not self.strategy._several:
            return
        if self._in_training_batch if on_step is None else on_step:
            _torch.log_collective("all_reduce")
        else:
            self._metrics[name] = _torch.here()

    def _reduce_metrics(self):
        for place in self._metrics.values():
            _torch.log_collective("all_reduce", place)
        self._metrics = {}


def takes_turns(model):
    """Before 2.0, training_step was told which optimizer it ran for."""
    return _host.defines(model, "training_step") and model.automatic_optimization and len(_host.parameters_of(model.training_step)) == 3


def old_strategy(strategy, backend, plugins):
    for plugin in listed(plugins):
        if isinstance(plugin, DDPStrategy):
            return plugin
    backend = _host.shipped(backend)
    return backend if _host.is_known(backend) and isinstance(backend, str) and backend.startswith(("dp", "ddp")) else strategy


def old_devices(devices, options):
    """Without a word about devices, there was one."""
    if not is_shipped_as(devices, "auto"):
        return devices
    return options["gpus"] if is_given(options.get("gpus")) else 1
