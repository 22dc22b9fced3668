import copy

import torch
from torch import nn


class Client:
    def __init__(self, n):
        self.x, self.y = torch.randn(n, 3), torch.randn(n, 1)

    def update(self, model):
        sgd = torch.optim.SGD(model.parameters(), 0.05)
        sgd.zero_grad()
        nn.functional.mse_loss(model(self.x), self.y).backward()
        sgd.step()
        return len(self.x), dict(model.named_parameters())


def aggregate(server, replies):
    total = sum(n for n, _ in replies)
    for key, w in server.state_dict().items():
        w.zero_()
        for n, theirs in replies:
            w += theirs[key].detach() * (n / total)


server = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
clients = [Client(n) for n in (3, 5)]
for round_ in range(2):
    aggregate(server, [c.update(copy.deepcopy(server)) for c in clients])
