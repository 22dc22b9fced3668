import _host


class TrainerCallback:
    pass


class TrainerState:
    def __init__(self, **kwargs):
        self.global_step = 0
        self.is_world_process_zero = self.is_local_process_zero = not _host.launched() or _host.rank() == 0


class TrainerControl:
    pass


class CallbackHandler:
    def __init__(self, callbacks):
        self.callbacks = []
        for callback in callbacks or ():
            self.add_callback(callback)

    def add_callback(self, callback):
        """The library's own callbacks, which log and save, leave the training alone."""
        if _host.is_known(callback):
            self.callbacks.append(callback() if isinstance(callback, type) else callback)
        elif _host.is_lost(callback):
            self.callbacks.append(callback)

    def remove_callback(self, callback):
        if _host.is_known(callback):
            self.callbacks = [each for each in self.callbacks if each is not callback and type(each) is not callback]

    def _call(self, event, trainer, **more):
        for callback in self.callbacks:
            if not _host.is_known(callback) or _host.defines(callback, event):
                shared = {"model": trainer.model, "optimizer": trainer.optimizer, "lr_scheduler": trainer.lr_scheduler}
                shared.update(processing_class=trainer.processing_class, train_dataloader=_host.unknown(), eval_dataloader=_host.unknown())
                getattr(callback, event)(trainer.args, trainer.state, trainer.control, **shared, **more)
