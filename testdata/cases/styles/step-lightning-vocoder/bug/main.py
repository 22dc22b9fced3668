import pytorch_lightning as pl
import torch
import torch.nn.functional as F
from torch import nn


class Disc(nn.Module):
    def __init__(self):
        super().__init__()
        self.convs = nn.ModuleList([nn.Conv1d(1, 2, 3), nn.Conv1d(2, 1, 3)])

    def forward(self, wav):
        fmap = []
        for c in self.convs:
            wav = F.leaky_relu(c(wav), 0.1)
            fmap.append(wav)
        return wav.flatten(1), fmap


class Vocoder(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.automatic_optimization = False
        self.gen = nn.ConvTranspose1d(3, 1, 2, 2)
        self.disc = Disc()

    def configure_optimizers(self):
        return [torch.optim.AdamW(m.parameters(), 2e-4) for m in (self.gen, self.disc)]

    def training_step(self, batch, batch_idx):
        mel, wav = batch
        og, od = self.optimizers()
        hat = self.gen(mel)
        real, real_maps = self.disc(wav)
        fake, fake_maps = self.disc(hat)  # expect

        od.zero_grad()
        self.manual_backward((1 - real).pow(2).mean() + self.disc(hat.detach())[0].pow(2).mean())
        od.step()  # expect

        fm = sum(F.l1_loss(f, r.detach()) for f, r in zip(fake_maps, real_maps))
        og.zero_grad()
        self.manual_backward((1 - fake).pow(2).mean() + 2 * fm)  # expect
        og.step()


clips = torch.utils.data.TensorDataset(torch.randn(4, 3, 4), torch.randn(4, 1, 8))
pl.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(
    Vocoder(), torch.utils.data.DataLoader(clips, 2)
)
