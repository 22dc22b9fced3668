import torch
import torch.nn.functional as F
from torch import nn


class Shared(nn.Module):
    def __init__(self, names):
        super().__init__()
        self.bottom = nn.Sequential(nn.Linear(5, 6), nn.ReLU())
        self.towers = nn.ModuleDict({n: nn.Linear(6, 1) for n in names})

    def forward(self, x):
        h = self.bottom(x)
        return {n: tower(h) for n, tower in self.towers.items()}


def backprop_each(losses, watch):
    norms = []
    for i, loss in enumerate(losses):
        loss.backward(retain_graph=i < len(losses) - 1)
        norms.append(watch.grad.norm().item())
    return norms


net = Shared(["click", "like", "share"])
opt = torch.optim.Adagrad(net.parameters())
for _ in range(2):
    outs = net(torch.randn(4, 5))
    losses = [F.binary_cross_entropy_with_logits(o, torch.rand(4, 1)) for o in outs.values()]
    opt.zero_grad()
    print(backprop_each(losses, net.bottom[0].weight))
    opt.step()
