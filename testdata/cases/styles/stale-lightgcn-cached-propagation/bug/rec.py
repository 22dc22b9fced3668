import torch
import torch.nn.functional as F
from torch import nn


class GraphCF(nn.Module):
    def __init__(self, adj, dim=4, hops=2):
        super().__init__()
        self.register_buffer("adj", adj)
        self.table = nn.Embedding(len(adj), dim)
        self.hops = hops
        self._final = None

    def embeddings(self):
        if self._final is None:  # expect
            layers = [self.table.weight]
            for _ in range(self.hops):
                layers.append(torch.mm(self.adj, layers[-1]))
            self._final = torch.stack(layers, 1).mean(1)  # expect
        return self._final  # expect

    def bpr(self, u, i, j):
        e = self.embeddings()
        return -F.logsigmoid((e[u] * (e[i] - e[j])).sum(-1)).mean()
