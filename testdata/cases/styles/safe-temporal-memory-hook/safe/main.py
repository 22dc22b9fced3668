import lightning as L
import torch
import torch.nn.functional as F
from torch import nn


class TGN(L.LightningModule):
    def __init__(self, nodes=6, d=4):
        super().__init__()
        self.register_buffer("memory", torch.zeros(nodes, d))
        self.updater = nn.GRUCell(2, d)
        self.link = nn.Bilinear(d, d, 1)

    def on_train_epoch_start(self):
        self.memory = torch.zeros_like(self.memory)

    def training_step(self, batch, i):
        src, dst, msg = batch
        self.memory[src] = self.updater(msg, self.memory[src])
        score = self.link(self.memory[src], self.memory[dst])
        return F.softplus(-score).mean()

    def on_train_batch_end(self, outputs, batch, i):
        self.memory = self.memory.detach()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


events = torch.utils.data.TensorDataset(torch.arange(6), torch.randint(6, (6,)), torch.randn(6, 2))
trainer = L.Trainer(max_epochs=2, accelerator="cpu", logger=False, enable_checkpointing=False)
trainer.fit(TGN(), torch.utils.data.DataLoader(events, batch_size=2))
