# processes: 1 2
import lightning as L
from _parts import QUIET, Base, Logged, loader
from conformance import PROCESSES, log


def of_callback(name):
    def hook(self, trainer, module, *args, **kwargs):
        log("callback", name, len(args) + len(kwargs))

    return hook


def of_module(name):
    def hook(self, *args, **kwargs):
        log("module", name, len(args) + len(kwargs), "train" if self.body.training else "eval")
        return getattr(Base, name)(self, *args, **kwargs) if name in EXTENDED else None

    return hook


EXTENDED = (
    "on_before_batch_transfer",
    "transfer_batch_to_device",
    "on_after_batch_transfer",
    "optimizer_step",
    "optimizer_zero_grad",
    "backward",
    "training_step",
    "on_validation_model_eval",
    "on_test_model_eval",
    "on_predict_model_eval",
)


class Watcher(L.Callback):
    setup = of_callback("setup")
    teardown = of_callback("teardown")
    on_fit_start = of_callback("on_fit_start")
    on_fit_end = of_callback("on_fit_end")
    on_train_start = of_callback("on_train_start")
    on_train_end = of_callback("on_train_end")
    on_train_epoch_start = of_callback("on_train_epoch_start")
    on_train_epoch_end = of_callback("on_train_epoch_end")
    on_train_batch_start = of_callback("on_train_batch_start")
    on_train_batch_end = of_callback("on_train_batch_end")
    on_before_zero_grad = of_callback("on_before_zero_grad")
    on_before_backward = of_callback("on_before_backward")
    on_after_backward = of_callback("on_after_backward")
    on_before_optimizer_step = of_callback("on_before_optimizer_step")
    on_validation_start = of_callback("on_validation_start")
    on_validation_end = of_callback("on_validation_end")
    on_validation_epoch_start = of_callback("on_validation_epoch_start")
    on_validation_epoch_end = of_callback("on_validation_epoch_end")
    on_validation_batch_start = of_callback("on_validation_batch_start")
    on_validation_batch_end = of_callback("on_validation_batch_end")
    on_test_start = of_callback("on_test_start")
    on_test_end = of_callback("on_test_end")
    on_test_epoch_start = of_callback("on_test_epoch_start")
    on_test_epoch_end = of_callback("on_test_epoch_end")
    on_test_batch_start = of_callback("on_test_batch_start")
    on_test_batch_end = of_callback("on_test_batch_end")
    on_predict_start = of_callback("on_predict_start")
    on_predict_end = of_callback("on_predict_end")
    on_predict_epoch_start = of_callback("on_predict_epoch_start")
    on_predict_epoch_end = of_callback("on_predict_epoch_end")
    on_predict_batch_start = of_callback("on_predict_batch_start")
    on_predict_batch_end = of_callback("on_predict_batch_end")
    on_sanity_check_start = of_callback("on_sanity_check_start")
    on_sanity_check_end = of_callback("on_sanity_check_end")


class Net(Base):
    setup = of_module("setup")
    teardown = of_module("teardown")
    on_fit_start = of_module("on_fit_start")
    on_fit_end = of_module("on_fit_end")
    on_train_start = of_module("on_train_start")
    on_train_end = of_module("on_train_end")
    on_train_epoch_start = of_module("on_train_epoch_start")
    on_train_epoch_end = of_module("on_train_epoch_end")
    on_train_batch_start = of_module("on_train_batch_start")
    on_train_batch_end = of_module("on_train_batch_end")
    on_before_zero_grad = of_module("on_before_zero_grad")
    on_before_backward = of_module("on_before_backward")
    on_after_backward = of_module("on_after_backward")
    on_before_optimizer_step = of_module("on_before_optimizer_step")
    on_validation_start = of_module("on_validation_start")
    on_validation_end = of_module("on_validation_end")
    on_validation_epoch_start = of_module("on_validation_epoch_start")
    on_validation_epoch_end = of_module("on_validation_epoch_end")
    on_validation_batch_start = of_module("on_validation_batch_start")
    on_validation_batch_end = of_module("on_validation_batch_end")
    on_test_start = of_module("on_test_start")
    on_test_end = of_module("on_test_end")
    on_test_epoch_start = of_module("on_test_epoch_start")
    on_test_epoch_end = of_module("on_test_epoch_end")
    on_test_batch_start = of_module("on_test_batch_start")
    on_test_batch_end = of_module("on_test_batch_end")
    on_predict_start = of_module("on_predict_start")
    on_predict_end = of_module("on_predict_end")
    on_predict_epoch_start = of_module("on_predict_epoch_start")
    on_predict_epoch_end = of_module("on_predict_epoch_end")
    on_predict_batch_start = of_module("on_predict_batch_start")
    on_predict_batch_end = of_module("on_predict_batch_end")
    prepare_data = of_module("prepare_data")
    configure_model = of_module("configure_model")
    configure_gradient_clipping = of_module("configure_gradient_clipping")
    on_before_batch_transfer = of_module("on_before_batch_transfer")
    transfer_batch_to_device = of_module("transfer_batch_to_device")
    on_after_batch_transfer = of_module("on_after_batch_transfer")
    optimizer_step = of_module("optimizer_step")
    optimizer_zero_grad = of_module("optimizer_zero_grad")
    backward = of_module("backward")
    training_step = of_module("training_step")
    validation_step = of_module("validation_step")
    test_step = of_module("test_step")
    predict_step = of_module("predict_step")
    on_validation_model_eval = of_module("on_validation_model_eval")
    on_test_model_eval = of_module("on_test_model_eval")
    on_predict_model_eval = of_module("on_predict_model_eval")
    on_validation_model_zero_grad = of_module("on_validation_model_zero_grad")

    def configure_callbacks(self):
        log("module configure_callbacks")
        return Watcher()

    def configure_optimizers(self):
        log("module configure_optimizers", self.trainer.world_size, self.global_rank)
        return Logged(self.parameters())


class Data(L.LightningDataModule):
    def prepare_data(self):
        log("data prepare_data")

    def setup(self, stage):
        log("data setup", stage == "fit")

    def teardown(self, stage):
        log("data teardown")

    def train_dataloader(self):
        return loader()

    val_dataloader = test_dataloader = predict_dataloader = train_dataloader


trainer, net = L.Trainer(devices=PROCESSES, max_epochs=2, **QUIET), Net()
trainer.fit(net, datamodule=Data())
log("fitted", net.training)
trainer.validate(net, loader(), verbose=False)
trainer.test(net, datamodule=Data(), verbose=False)
trainer.predict(net, loader())
log("done", net.training)
