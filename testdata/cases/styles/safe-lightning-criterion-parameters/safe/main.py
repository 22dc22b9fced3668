import lightning as L
import torch
from torch import nn


class PoseNet(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.trunk = nn.Linear(5, 7)
        self.s = nn.Parameter(torch.zeros(2))

    def forward(self, x):
        return self.trunk(x).split([3, 4], dim=1)

    def weigh(self, *errors):
        return (torch.stack(errors) * torch.exp(-self.s) + self.s).sum()

    def training_step(self, batch, batch_idx):
        x, pose = batch
        t, q = self(x)
        return self.weigh((t - pose[:, :3]).abs().mean(), (q - pose[:, 3:]).abs().mean())

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


if __name__ == "__main__":
    frames = torch.utils.data.TensorDataset(torch.randn(8, 5), torch.randn(8, 7))
    L.Trainer(
        accelerator="cpu",
        devices=2,
        strategy="ddp_find_unused_parameters_true",
        max_epochs=1,
        logger=False,
        enable_checkpointing=False,
    ).fit(PoseNet(), torch.utils.data.DataLoader(frames, batch_size=2))
