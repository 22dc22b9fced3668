import argparse

import torch
import torch.distributed as dist
from torch import nn


class Net(nn.Module):
    def __init__(self, aux):
        super().__init__()
        for i in range(2):
            setattr(self, f"stage{i}", nn.Linear(4, 4))
        self.fc = nn.Linear(4, 10)
        self.aux = nn.Linear(4, 4) if aux else None

    def forward(self, x):
        for i in range(2):
            x = getattr(self, f"stage{i}")(x).tanh()
        outs = [self.fc(x)]
        if self.aux is not None:
            outs.append(self.aux(x))
        return outs


parser = argparse.ArgumentParser()
parser.add_argument("--aux", action="store_true")
dist.init_process_group("gloo")
net = Net(parser.parse_args().aux)
net.fc = nn.Identity()
net = nn.parallel.DistributedDataParallel(net)
opt = torch.optim.SGD(net.parameters(), 0.1)
for _ in range(3):
    opt.zero_grad()
    sum(o.square().mean() for o in net(torch.randn(3, 4))).backward()
    opt.step()
dist.barrier()
