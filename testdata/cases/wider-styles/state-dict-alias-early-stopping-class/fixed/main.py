import torch
from torch import nn
from tracker import BestTracker


@torch.no_grad()
def validate(net):
    return net(torch.ones(1, 2)).square().item()


torch.manual_seed(0)
net = nn.Linear(2, 1)
opt = torch.optim.SGD(net.parameters(), 0.05)
best = BestTracker()
for epoch in range(5):
    opt.zero_grad()
    (net(torch.ones(4, 2)) - 10).square().mean().backward()
    opt.step()
    best.offer(validate(net), net)
best.restore(net)
assert validate(net) == best.score, "restored model is not the best one"
