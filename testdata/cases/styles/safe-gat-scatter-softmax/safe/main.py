import torch
import torch.nn.functional as F
from torch import nn


def scatter_sum(src, index, n):
    out = src.new_zeros((n,) + src.shape[1:])
    return out.index_add_(0, index, src)


class GAT(nn.Module):
    def __init__(self, i, o):
        super().__init__()
        self.W = nn.Linear(i, o, bias=False)
        self.att = nn.Linear(2 * o, 1)
        self.bias = nn.Parameter(torch.zeros(o))

    def forward(self, x, edges):
        row, col = edges
        h = self.W(x)
        e = F.leaky_relu(self.att(torch.cat([h[row], h[col]], -1)), 0.2)
        e -= e.detach().max()
        e = e.exp()
        denom = scatter_sum(e, col, len(x))
        denom += 1e-16
        out = scatter_sum(h[row] * (e / denom[col]), col, len(x))
        out += self.bias
        return F.elu(out, inplace=True)


layers = nn.ModuleList([GAT(4, 6), GAT(6, 3)])
opt = torch.optim.Adam(layers.parameters())
feats, edges, y = torch.randn(7, 4), torch.randint(7, (2, 20)), torch.randint(3, (7,))
for _ in range(2):
    h = feats
    for layer in layers:
        h = layer(h, edges)
    opt.zero_grad()
    F.cross_entropy(h, y).backward()
    opt.step()
