from dataclasses import dataclass

import torch
from torch import nn


@dataclass(frozen=True)
class HP:
    hidden: int = 6
    bptt: int = 4
    lr: float = 1e-2


class Forecaster(nn.Module):
    def __init__(self, hp):
        super().__init__()
        self.core = nn.LSTM(1, hp.hidden, batch_first=True)
        self.read = nn.Linear(hp.hidden, 1)
        self.carry = None

    def truncate(self):
        if self.carry is not None:
            h, c = self.carry
            self.carry = (h.detach(), c.detach())

    def forward(self, chunk):
        y, self.carry = self.core(chunk, self.carry)
        return self.read(y)


def windows(series, n):
    for i in range(0, series.size(1) - n, n):
        yield series[:, i : i + n], series[:, i + 1 : i + n + 1]


hp = HP()
model = Forecaster(hp)
opt = torch.optim.Adam(model.parameters(), hp.lr)
wave = torch.sin(torch.arange(14.0)).view(1, -1, 1)
for epoch in range(2):
    model.carry = None
    for past, future in windows(wave, hp.bptt):
        model.truncate()
        opt.zero_grad()
        nn.functional.mse_loss(model(past), future).backward()
        opt.step()
