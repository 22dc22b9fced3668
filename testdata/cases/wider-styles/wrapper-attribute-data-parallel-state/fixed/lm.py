import torch
from torch import nn


class LM(nn.Module):
    def __init__(self):
        super().__init__()
        self.emb, self.cell, self.out = nn.Embedding(7, 3), nn.GRUCell(3, 4), nn.Linear(4, 7)

    def init_hidden(self, n):
        return torch.zeros(n, 4)

    def forward(self, token, h):
        return self.out(self.cell(self.emb(token), h))


def build(parallel=True):
    model = LM()
    return nn.DataParallel(model) if parallel else model
