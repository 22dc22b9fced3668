import torch
from torch import nn


class Potential(nn.Module):
    def __init__(self):
        super().__init__()
        self.pair = nn.Sequential(nn.Linear(1, 8), nn.SiLU(), nn.Linear(8, 1))

    @torch.enable_grad()
    def forward(self, pos):
        pos = pos.detach().requires_grad_(True)
        energy = self.pair((pos[:, None] - pos[None]).square().sum(-1, keepdim=True)).sum()
        (dE,) = torch.autograd.grad(energy, pos, create_graph=self.training, retain_graph=self.training)
        return {"energy": energy, "forces": -dE}


def run_epoch(model, frames, optimizer=None):
    model.train(optimizer is not None)
    total = 0.0
    for pos, e, f in frames:
        out = model(pos)
        loss = (out["energy"] - e).abs() + 10 * (out["forces"] - f).abs().mean()
        if optimizer is not None:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        total += loss.item()
    return total


frames = [(torch.randn(4, 3), torch.randn(()), torch.randn(4, 3)) for _ in range(2)]
model = Potential()
adam = torch.optim.Adam(model.parameters())
for _ in range(2):
    print(run_epoch(model, frames, adam), run_epoch(model, frames))
