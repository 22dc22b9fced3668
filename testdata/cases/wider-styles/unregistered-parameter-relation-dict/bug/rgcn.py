from torch import nn


class RelConv(nn.Module):
    def __init__(self, relations, d):
        super().__init__()
        self.root = nn.Linear(d, d)
        self.per_relation = {}  # expect
        for name in relations:
            self.per_relation[name] = nn.Linear(d, d, bias=False)  # expect

    def forward(self, x, adjacency):
        out = self.root(x)
        for name, a in adjacency.items():
            out = out + a @ self.per_relation[name](x)
        return out
