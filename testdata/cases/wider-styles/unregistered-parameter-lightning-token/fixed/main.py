import lightning as L
import torch
from torch import nn


def learned(*shape):
    return nn.Parameter(torch.zeros(*shape))


class ViT(L.LightningModule):
    def __init__(self, d=4):
        super().__init__()
        self.cls = learned(1, 1, d)
        self.block = nn.TransformerEncoderLayer(d, 2, 8, batch_first=True)
        self.head = nn.Linear(d, 2)

    def training_step(self, batch, _):
        patches, y = batch
        tokens = torch.cat([self.cls.expand(len(y), -1, -1), patches], 1)
        return nn.functional.cross_entropy(self.head(self.block(tokens)[:, 0]), y)

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.01)


vit = ViT()
rows = torch.utils.data.TensorDataset(torch.randn(8, 3, 4), torch.randint(2, (8,)))
L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(
    vit, torch.utils.data.DataLoader(rows, 4)
)
assert vit.cls.abs().sum() > 0, "class token did not learn"
