import torch
import torch.nn.functional as F
from torch import nn


class FastAT:
    def __init__(self, eps=0.1):
        self.eps = eps
        self.net = nn.Linear(4, 2)
        self.opt = torch.optim.SGD(self.net.parameters(), 0.1)

    def attack(self, x, y):
        x = x.clone().requires_grad_()
        F.cross_entropy(self.net(x), y).backward()
        self.net.zero_grad()
        return (x + self.eps * x.grad.sign()).detach()

    def step(self, x, y):
        F.cross_entropy(self.net(self.attack(x, y)), y).backward()
        self.opt.step()
        self.opt.zero_grad()


trainer = FastAT()
before = trainer.net.weight.detach().clone()
for _ in range(3):
    trainer.step(torch.randn(5, 4), torch.randint(2, (5,)))
assert not torch.equal(before, trainer.net.weight), "model did not learn"
