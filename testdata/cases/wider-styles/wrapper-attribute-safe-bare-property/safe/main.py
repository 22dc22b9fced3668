import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel


class Transparent(DistributedDataParallel):
    def __getattr__(self, name):
        try:
            return super().__getattr__(name)
        except AttributeError:
            return getattr(self.module, name)


class Coder(nn.Linear):
    def describe(self):
        return f"{self.in_features}->{self.out_features}"


class System:
    def __init__(self):
        self.enc = DistributedDataParallel(Coder(4, 2))
        self.dec = Transparent(Coder(2, 4))
        self.opt = torch.optim.Adam([*self.enc.parameters(), *self.dec.parameters()])

    @property
    def bare_enc(self):
        return self.enc.module if isinstance(self.enc, (nn.DataParallel, DistributedDataParallel)) else self.enc

    def step(self):
        x = torch.randn(3, self.bare_enc.in_features)
        self.opt.zero_grad()
        (self.dec(self.enc(x)) - x).square().mean().backward()
        self.opt.step()
        print(self.bare_enc.describe(), self.dec.describe(), self.enc.training)


dist.init_process_group("gloo")
system = System()
for _ in range(2):
    system.step()
dist.barrier()
