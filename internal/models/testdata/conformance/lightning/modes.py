# environments: current older
import lightning as L
import torch
from _parts import QUIET, Base, loader
from conformance import log
from torch import nn


class Net(Base):
    def __init__(self):
        super().__init__()
        self.teacher = nn.Dropout().eval()

    def show(self, title):
        log(title, self.body.training, self.teacher.training, self.trainer.sanity_checking, self.trainer.training)

    def training_step(self, batch, batch_idx):
        self.show("training_step")
        return {"loss": self.body(batch).sum()}

    def on_train_batch_end(self, outputs, batch, batch_idx):
        log("output", outputs["loss"].requires_grad)

    def validation_step(self, batch, batch_idx):
        self.show("validation_step")

    def on_train_epoch_end(self):
        self.show("on_train_epoch_end")


class Differentiating(Net):
    def on_validation_start(self):
        torch.set_grad_enabled(True)

    def on_validation_model_train(self):
        self.train()


def fit(title, net, validation, **options):
    log(title)
    L.Trainer(max_epochs=1, **QUIET, **options).fit(net, loader(), validation)


fit("plain", Net(), loader())
fit("mixed precision", Net(), loader(), precision="bf16-mixed", num_sanity_val_steps=0)
fit("no data for validation", Net(), None, precision=32)
fit("no validation", Net(), loader(), limit_val_batches=0)
fit("own modes", Differentiating(), loader(), inference_mode=False)
