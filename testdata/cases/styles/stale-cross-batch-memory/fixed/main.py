import collections

import lightning.pytorch as pl
import torch
import torch.nn.functional as F


class Retriever(pl.LightningModule):
    def __init__(self, keep=2):
        super().__init__()
        self.q_tower = torch.nn.Linear(6, 4)
        self.d_tower = torch.nn.Linear(6, 4)
        self.older = collections.deque(maxlen=keep)

    def training_step(self, batch, _):
        q = F.normalize(self.q_tower(batch["query"]), dim=-1)
        d = F.normalize(self.d_tower(batch["doc"]), dim=-1)
        pool = torch.cat([d, *self.older])
        loss = F.cross_entropy(q @ pool.T * 20, torch.arange(len(q)))
        self.older.append(d.detach())
        return {"loss": loss}

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=1e-3)


class Pairs(pl.LightningDataModule):
    def train_dataloader(self):
        rows = [{"query": torch.randn(6), "doc": torch.randn(6)} for _ in range(12)]
        return torch.utils.data.DataLoader(rows, batch_size=4)


if __name__ == "__main__":
    pl.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(Retriever(), Pairs())
