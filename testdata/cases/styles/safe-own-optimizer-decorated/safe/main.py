import torch
from lion import Lion

net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.ReLU(), torch.nn.Linear(4, 1))
opt = Lion(net.parameters(), wd=0.1)
for _ in range(2):
    net(torch.randn(5, 3)).pow(2).mean().backward()
    opt.step()
    opt.zero_grad()
