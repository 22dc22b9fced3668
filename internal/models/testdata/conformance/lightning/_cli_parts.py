import lightning as L
from _parts import loader
from conformance import log
from torch import nn


class Net(L.LightningModule):
    def __init__(self, activation: nn.Module, width: int = 2, bias: bool = True):
        super().__init__()
        self.body = nn.Linear(2, width)
        log("built", activation.inplace, width, bias)

    def training_step(self, batch, batch_idx):
        log("training_step", type(self.optimizers(use_pl_optimizer=False)) is not list)
        return self.body(batch).sum()


class Data(L.LightningDataModule):
    def __init__(self, size: int = 1):
        super().__init__()
        log("data", size)

    def train_dataloader(self):
        return loader()


class Greeter(L.Callback):
    def __init__(self, word: str):
        self.word = word

    def on_fit_start(self, trainer, module):
        log(self.word)
