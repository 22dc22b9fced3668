# processes: 1 2
import lightning as L
import torch
from _parts import QUIET, Base, Logged
from conformance import PROCESSES, communicated, log
from torch.utils.data import DataLoader


class Net(Base):
    def on_before_backward(self, loss):
        communicated()

    def on_after_backward(self):
        log("backward", communicated())

    def configure_optimizers(self):
        return {"optimizer": Logged(self.parameters())}


trainer = L.Trainer(devices=PROCESSES, accumulate_grad_batches=2, max_epochs=1, **QUIET)
trainer.fit(Net(), DataLoader(torch.randn(16, 2), batch_size=2))
