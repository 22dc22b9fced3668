import lightning as L
import torch
import torch.nn.functional as F
from torch import nn


class VAE(L.LightningModule):
    def __init__(self, latent=2, beta=1.0, min_std=1e-3):
        super().__init__()
        self.save_hyperparameters()
        self.enc = nn.Linear(6, 2 * latent)
        self.dec = nn.Linear(latent, 6)

    def posterior(self, x):
        mu, logvar = self.enc(x).chunk(2, dim=-1)
        std = (0.5 * logvar).exp()  # expect
        std.clamp_(min=self.hparams.min_std)  # expect
        return mu, std

    def _shared(self, batch, stage):
        (x,) = batch
        mu, std = self.posterior(x)
        rec = F.mse_loss(self.dec(mu + std * torch.randn_like(std)), x)
        kl = 0.5 * (mu**2 + std**2 - 1 - 2 * std.log()).mean()
        self.log_dict({f"{stage}/rec": rec, f"{stage}/kl": kl})
        return rec + self.hparams.beta * kl

    def training_step(self, batch, batch_idx):
        return self._shared(batch, "train")  # expect

    def validation_step(self, batch, batch_idx):
        self._shared(batch, "val")

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 1e-3)


data = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.randn(8, 6)), batch_size=4)
trainer = L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False)
trainer.fit(VAE(), data, data)  # expect
