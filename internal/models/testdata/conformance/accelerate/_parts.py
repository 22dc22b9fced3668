import torch
from conformance import communicated, log
from torch import nn


def report(name, result=None):
    log(name, communicated())


class Net(nn.Linear):
    def forward(self, x):
        log("forward")
        return super().forward(x)


class Logged(torch.optim.SGD):
    def step(self, closure=None):
        log("the optimizer steps")
        return super().step(closure)

    def zero_grad(self, set_to_none=True):
        log("the optimizer clears")
        super().zero_grad(set_to_none)
