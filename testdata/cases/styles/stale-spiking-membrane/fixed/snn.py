import torch
from torch import nn


class Spike(torch.autograd.Function):
    @staticmethod
    def forward(ctx, v):
        ctx.save_for_backward(v)
        return (v > 0).float()

    @staticmethod
    def backward(ctx, g):
        (v,) = ctx.saved_tensors
        return g / (1 + 10 * v.abs()) ** 2


class LIF(nn.Module):
    def __init__(self, leak=0.9):
        super().__init__()
        self.leak = leak
        self.v = 0.0

    def forward(self, current):
        self.v = self.leak * self.v + current
        s = Spike.apply(self.v - 1.0)
        self.v = self.v - s
        return s


def rest(net):
    for m in net.modules():
        if isinstance(m, LIF):
            m.v = 0.0
