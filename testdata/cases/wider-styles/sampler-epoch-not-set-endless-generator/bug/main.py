import torch
import torch.distributed as dist
from data import forever, make_loader
from torch import nn

dist.init_process_group("gloo")
net = nn.parallel.DistributedDataParallel(nn.Linear(1, 1))
opt = torch.optim.Adam(net.parameters())
stream = forever(make_loader(32))
seen = []
for step in range(4):
    x = next(stream)  # expect
    seen.append(x.flatten().tolist())
    opt.zero_grad()
    net(x).square().mean().backward()
    opt.step()
dist.barrier()
assert seen[:2] != seen[2:], "every epoch had the same order"
