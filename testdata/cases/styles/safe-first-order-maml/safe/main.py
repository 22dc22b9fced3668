import torch
import torch.nn.functional as F
from torch import nn
from torch.func import functional_call


class FOMAML:
    def __init__(self, net, alpha=0.4, shots=2):
        self.net, self.alpha, self.shots = net, alpha, shots
        self.meta_opt = torch.optim.Adam(net.parameters())

    def loss(self, weights, xy):
        return F.cross_entropy(functional_call(self.net, weights, (xy[0],)), xy[1])

    def outer_step(self, episodes):
        self.meta_opt.zero_grad()
        for support, query in episodes:
            fast = dict(self.net.named_parameters())
            for _ in range(self.shots):
                grads = torch.autograd.grad(self.loss(fast, support), list(fast.values()))
                fast = {k: w - self.alpha * g for (k, w), g in zip(fast.items(), grads)}
            self.loss(fast, query).backward()
        self.meta_opt.step()


def split():
    return torch.randn(6, 4), torch.arange(6) % 3


learner = FOMAML(nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3)))
for _ in range(2):
    learner.outer_step([(split(), split()) for _ in range(2)])
