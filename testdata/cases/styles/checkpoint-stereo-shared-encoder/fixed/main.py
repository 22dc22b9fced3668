import torch
import torch.distributed as dist
import torch.utils.checkpoint as cp
from torch import nn


class Stage(nn.Module):
    def __init__(self, ch, with_cp=False):
        super().__init__()
        self.conv = nn.Conv2d(ch, ch, 3, padding=1)
        self.with_cp = with_cp

    def forward(self, x):
        def _inner(x):
            return x + self.conv(x).relu()

        if self.with_cp and x.requires_grad:
            return cp.checkpoint(_inner, x, use_reentrant=False)
        return _inner(x)


class Stereo(nn.Module):
    def __init__(self, backbone):
        super().__init__()
        self.fnet = nn.Sequential(nn.Conv2d(1, backbone["ch"], 1), Stage(**backbone))
        self.disp = nn.Conv2d(backbone["ch"], 1, 1)

    def forward(self, left, right):
        fl, fr = self.fnet(left), self.fnet(right)
        return self.disp(fl * fr)


dist.init_process_group("gloo")
net = nn.parallel.DistributedDataParallel(Stereo(backbone=dict(ch=2, with_cp=True)))
opt = torch.optim.AdamW(net.parameters())
for _ in range(2):
    left, right, gt = torch.rand(3, 2, 1, 4, 4)
    opt.zero_grad()
    (net(left, right) - gt).abs().mean().backward()
    opt.step()
dist.barrier()
