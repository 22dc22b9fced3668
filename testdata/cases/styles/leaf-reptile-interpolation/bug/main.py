from copy import deepcopy

import torch
from torch import nn


class Reptile:
    def __init__(self, net, inner_lr=0.02, outer_lr=0.1):
        self.net, self.inner_lr, self.outer_lr = net, inner_lr, outer_lr

    def specialise(self, x, y, k=2):
        twin = deepcopy(self.net)
        sgd = torch.optim.SGD(twin.parameters(), self.inner_lr)
        for _ in range(k):
            sgd.zero_grad()
            (twin(x) - y).pow(2).mean().backward()
            sgd.step()
        return twin

    def pull_towards(self, twin):
        theirs = twin.state_dict()
        for name, w in self.net.named_parameters():
            w += self.outer_lr * (theirs[name] - w)  # expect


def sine_task():
    phase, amp = torch.rand(2)
    x = torch.linspace(-5, 5, 6).unsqueeze(1)
    return x, amp * torch.sin(x + phase)


meta = Reptile(nn.Sequential(nn.Linear(1, 8), nn.Tanh(), nn.Linear(8, 1)))
for _ in range(2):
    meta.pull_towards(meta.specialise(*sine_task()))  # expect
