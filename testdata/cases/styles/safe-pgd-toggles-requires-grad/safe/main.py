import torch
import torch.nn.functional as F
from torch import nn


class PGD:
    def __init__(self, eps=0.3, alpha=0.1, k=3):
        self.eps, self.alpha, self.k = eps, alpha, k

    def perturb(self, model, x, y):
        delta = torch.zeros_like(x)
        delta.uniform_(-self.eps, self.eps)
        for _ in range(self.k):
            delta.requires_grad_()
            (g,) = torch.autograd.grad(F.cross_entropy(model(x + delta), y), [delta])
            delta.requires_grad_(False)
            delta += self.alpha * g.sign()
            delta.clamp_(-self.eps, self.eps)
        return (x + delta).clamp_(0, 1)


model = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 3))
opt = torch.optim.SGD(model.parameters(), 0.1)
adversary = PGD()
for _ in range(2):
    x, y = torch.rand(4, 6), torch.randint(3, (4,))
    hard = adversary.perturb(model, x, y)
    opt.zero_grad()
    F.cross_entropy(model(hard), y).backward()
    opt.step()
