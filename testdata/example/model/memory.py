import torch
from torch import nn


class Memory(nn.Module):
    """Carries a summary of the story so far from one chunk to the next."""

    def __init__(self, width):
        super().__init__()
        self.mix = nn.Linear(width, width)
        self.summary = torch.zeros(width)

    def forward(self, tokens):
        hidden = torch.tanh(self.mix(tokens + self.summary))
        self.summary = hidden.mean(dim=0)
        return hidden
