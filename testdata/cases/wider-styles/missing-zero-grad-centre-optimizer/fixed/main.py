import torch
from torch import nn


class CentreLoss(nn.Module):
    def __init__(self):
        super().__init__()
        self.centres = nn.Parameter(torch.full((2, 3), 5.0))

    def forward(self, feats, labels):
        return (feats - self.centres[labels]).abs().mean()


class Trainer:
    def __init__(self):
        self.model, self.crit = nn.Sequential(nn.Linear(4, 3), nn.Tanh()), CentreLoss()
        self.opt_model = torch.optim.SGD(self.model.parameters(), 0.01)
        self.opt_centre = torch.optim.SGD(self.crit.parameters(), 0.01)

    def step(self, x, y):
        self.model.zero_grad()
        self.crit.zero_grad()
        self.crit(self.model(x), y).backward()
        self.opt_model.step()
        self.opt_centre.step()


trainer = Trainer()
for _ in range(4):
    trainer.step(torch.randn(6, 4), torch.arange(6) % 2)
# Four steps take 0.01 each off a sum of 30.
assert trainer.crit.centres.sum() > 29.95, "gradients piled up"
