import torch
from torch import nn


class MessagePassing(nn.Module):
    def propagate(self, edge_index, h):
        src, dst = edge_index
        msg = self.message(h[src], h[dst])
        agg = torch.zeros(h.size(0), msg.size(1)).index_add(0, dst, msg)
        return self.update(agg)

    def update(self, agg):
        return agg


class EdgeConv(MessagePassing):
    def __init__(self, d_in, d_out):
        super().__init__()
        self.phi = nn.Linear(2 * d_in, d_out)

    def message(self, hj, hi):
        return self.phi(torch.cat([hi, hj - hi], dim=-1))

    def update(self, agg):
        return agg.tanh()

    def forward(self, h, edge_index):
        out = self.propagate(edge_index, h)
        deg = torch.bincount(edge_index[1], minlength=h.size(0)).clamp(min=1)
        out = out / deg.unsqueeze(-1)
        return out
