import lightning as L
import torch
from torch import nn


class AudioText(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.audio, self.text = nn.Linear(4, 3), nn.Linear(4, 3)

    def on_train_start(self):
        self.first = self.audio.weight.detach().clone()

    def training_step(self, batch, _):
        a, t = self.audio(batch[:, 0]), self.text(batch[:, 1])
        everyone = self.all_gather(a, sync_grads=True).flatten(0, 1)
        return nn.functional.cross_entropy(t @ everyone.T, torch.arange(len(t)) + self.global_rank * len(t))

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


model = AudioText()
L.Trainer(
    accelerator="cpu",
    devices=2,
    strategy="ddp_find_unused_parameters_true",
    max_epochs=1,
    logger=False,
    enable_checkpointing=False,
).fit(model, torch.utils.data.DataLoader(torch.randn(12, 2, 4), 3))
assert not torch.equal(model.first, model.audio.weight), "audio tower did not learn"
