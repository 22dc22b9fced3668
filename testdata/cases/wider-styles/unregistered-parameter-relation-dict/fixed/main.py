import torch
from rgcn import RelConv

graph = {"cites": torch.rand(5, 5), "writes": torch.rand(5, 5)}
conv = RelConv(list(graph), 3)
before = conv.per_relation["cites"].weight.detach().clone()
opt = torch.optim.Adam(conv.parameters(), 0.01)
for _ in range(3):
    opt.zero_grad()
    conv(torch.randn(5, 3), graph).square().mean().backward()
    opt.step()
assert not torch.equal(before, conv.per_relation["cites"].weight), "relation layers did not learn"
