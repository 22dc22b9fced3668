import lightning as L
import torch
from conformance import log
from torch import nn
from torch.utils.data import DataLoader

QUIET = dict(accelerator="cpu", logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False)


def loader():
    return DataLoader(torch.randn(24, 2), batch_size=4)


class Base(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(2, 2)

    def training_step(self, batch, batch_idx):
        return self.body(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters())


class Logged(torch.optim.SGD):
    def step(self, closure=None):
        loss = super().step(closure)
        log("the optimizer has stepped")
        return loss

    def zero_grad(self, *args, **kwargs):
        log("the optimizer clears")
        super().zero_grad(*args, **kwargs)
