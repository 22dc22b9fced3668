import torch
from solvers import odeint
from torch import nn


class Field(nn.Module):
    def __init__(self):
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(2, 10), nn.Softplus(), nn.Linear(10, 2))

    def forward(self, t, y):
        return self.mlp(y)


def batches(n):
    ts = torch.linspace(0, 1, 5)
    for _ in range(n):
        y0 = torch.randn(4, 2)
        yield y0, ts, y0 * torch.exp(-ts)[:, None, None]


if __name__ == "__main__":
    func = Field()
    o = torch.optim.RMSprop(func.parameters(), lr=1e-3)
    for y0, ts, truth in batches(3):
        o.zero_grad()
        err = torch.mean(torch.abs(odeint(func, y0, ts) - truth))
        err.backward()
        o.step()
