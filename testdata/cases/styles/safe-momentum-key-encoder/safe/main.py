import copy

import lightning as L
import torch
import torch.nn.functional as F
from torch import nn


class MoCo(L.LightningModule):
    def __init__(self, K=8, m=0.99):
        super().__init__()
        self.m = m
        self.f_q = nn.Sequential(nn.Linear(5, 6), nn.ReLU(), nn.Linear(6, 4))
        self.f_k = copy.deepcopy(self.f_q).requires_grad_(False)
        self.register_buffer("bank", F.normalize(torch.randn(4, K), dim=0))
        self.cursor = 0

    def training_step(self, x, _):
        q = F.normalize(self.f_q(x + 0.1 * torch.randn_like(x)))
        with torch.no_grad():
            for a, b in zip(self.f_q.parameters(), self.f_k.parameters()):
                b.mul_(self.m).add_(a, alpha=1 - self.m)
            k = F.normalize(self.f_k(x))
        logits = torch.cat([(q * k).sum(1, keepdim=True), q @ self.bank.clone().detach()], 1)
        logits /= 0.07
        self.bank[:, self.cursor : self.cursor + len(k)] = k.T
        self.cursor = (self.cursor + len(k)) % self.bank.size(1)
        return F.cross_entropy(logits, torch.zeros(len(q), dtype=torch.long))

    def configure_optimizers(self):
        return torch.optim.SGD(self.f_q.parameters(), 0.03)


L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(
    MoCo(), torch.utils.data.DataLoader(torch.randn(12, 5), batch_size=4)
)
