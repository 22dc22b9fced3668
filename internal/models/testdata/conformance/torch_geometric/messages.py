import torch
from conformance import log
from torch import nn
from torch_geometric.nn import GCNConv, GINConv, MessagePassing, global_mean_pool


class Layer(MessagePassing):
    def __init__(self):
        super().__init__(aggr="add")
        self.mix = nn.Linear(2, 2)

    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x, scale=2)

    def message(self, x_i, x_j, scale, bias=None):
        log("message", x_i.requires_grad, x_j.requires_grad, scale, bias)
        return self.mix(x_j - x_i)

    def update(self, summed, x):
        log("update", summed.requires_grad, x.requires_grad)
        return summed + x


x, edges = torch.ones(2, 2), torch.tensor([[0, 1], [1, 0]])
hidden = Layer()(x, edges)
Layer()(hidden, edges)
log("pooled", global_mean_pool(hidden, None).requires_grad, GCNConv(2, 2)(x, edges).requires_grad)
inner = nn.Linear(2, 2)
GINConv(inner)(x, edges).sum().backward()
log("given network", inner.weight.grad is None)
