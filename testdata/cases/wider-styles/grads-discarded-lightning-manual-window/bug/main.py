import lightning as L
import torch
from torch import nn


class Table(L.LightningModule):
    def __init__(self, every=2):
        super().__init__()
        self.automatic_optimization = False
        self.every = every
        self.rows = nn.Embedding.from_pretrained(torch.ones(4, 2), freeze=False)

    def training_step(self, ids, batch_idx):
        opt = self.optimizers()
        opt.zero_grad()  # expect
        self.manual_backward(self.rows(ids).square().sum() / self.every)  # expect
        if (batch_idx + 1) % self.every == 0:
            opt.step()  # expect

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


model = Table()
trainer = L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False)
trainer.fit(model, torch.utils.data.DataLoader(torch.arange(4), batch_size=1))
assert (model.rows.weight < 1).all(), "only the last micro-batch counted"
