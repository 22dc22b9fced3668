import torch
import torch.nn.functional as F
from torch import nn


class Consolidator:
    def __init__(self, net):
        self.net = net
        self.past = []

    def remember(self, x, y):
        params = dict(self.net.named_parameters())
        grads = torch.autograd.grad(F.cross_entropy(self.net(x), y), params.values())
        self.past.append({n: (p.clone().detach(), g**2) for (n, p), g in zip(params.items(), grads)})

    def penalty(self):
        cost = torch.zeros(())
        for task in self.past:
            for n, p in self.net.named_parameters():
                anchor, fisher = task[n]
                cost += (fisher * (p - anchor) ** 2).sum()
        return cost


net = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 2))
ewc = Consolidator(net)
opt = torch.optim.SGD(net.parameters(), 0.1)
for task_id in range(3):
    x, y = torch.randn(6, 4) + task_id, torch.randint(2, (6,))
    for _ in range(2):
        opt.zero_grad()
        (F.cross_entropy(net(x), y) + 10 * ewc.penalty()).backward()
        opt.step()
    ewc.remember(x, y)
