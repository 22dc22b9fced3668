import torch
from conformance import communicated, log
from torch import nn


def report(name, result=None):
    log(name, communicated())


def network():
    return nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))


def batch():
    return torch.ones(4, 2)
