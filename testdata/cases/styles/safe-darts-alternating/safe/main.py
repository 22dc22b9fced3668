import torch
import torch.nn.functional as F
from torch import nn


class Supernet(nn.Module):
    def __init__(self):
        super().__init__()
        self.ops = nn.ModuleList([nn.Identity(), nn.Linear(4, 4), nn.Sequential(nn.Linear(4, 4), nn.ReLU())])
        self.alpha = nn.Parameter(1e-3 * torch.randn(3))
        self.fc = nn.Linear(4, 2)

    def weights(self):
        return (p for n, p in self.named_parameters() if n != "alpha")

    def forward(self, x, y):
        mixed = sum(w * op(x) for w, op in zip(self.alpha.softmax(0), self.ops))
        return F.cross_entropy(self.fc(mixed), y)


def stream():
    while True:
        yield torch.randn(5, 4), torch.randint(2, (5,))


net = Supernet()
phases = [(torch.optim.Adam([net.alpha], 3e-4), stream()), (torch.optim.SGD(net.weights(), 0.025), stream())]
for step in range(3):
    for opt, data in phases:
        loss = net(*next(data))
        opt.zero_grad()
        loss.backward()
        opt.step()
