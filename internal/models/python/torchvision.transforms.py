import torch
from torch import nn


class _Transform(nn.Module):
    """A transform has no parameters, so its result has a graph only if its input has."""

    def __init__(self, *args, **kwargs):
        super().__init__()

    def forward(self, image):
        return torch.clone(image)


class Normalize(_Transform):
    pass


class Resize(_Transform):
    pass
