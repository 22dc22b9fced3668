import lightning as L
from _parts import QUIET, Base, loader
from conformance import log
from lightning.pytorch.callbacks import BackboneFinetuning, BaseFinetuning
from torch import nn


class Net(Base):
    def __init__(self, width=2, *, depth=1):
        super().__init__()
        self.save_hyperparameters(ignore=["depth"])
        self.backbone = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))

    def show(self, title):
        log(title, self.backbone[0].weight.requires_grad, self.backbone[1].weight.requires_grad, self.backbone.training)

    def on_fit_start(self):
        self.show("start")
        log(self.hparams.width, self.hparams["width"], self.hparams.get("width"))

    def on_fit_end(self):
        self.show("end")


class Thaw(BaseFinetuning):
    def freeze_before_training(self, module):
        self.freeze([module.backbone], train_bn=False)

    def finetune_function(self, module, epoch, optimizer):
        self.make_trainable(module.backbone[0])


L.Trainer(max_epochs=1, callbacks=Thaw(), **QUIET).fit(Net(), loader())
L.Trainer(max_epochs=1, callbacks=[BackboneFinetuning()], **QUIET).fit(net := Net(3), loader())
net.freeze()
net.show("frozen")
net.unfreeze()
net.show("unfrozen")
