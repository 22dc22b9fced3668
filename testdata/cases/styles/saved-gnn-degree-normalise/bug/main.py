import torch
import torch.nn.functional as F
from layers import EdgeConv


class Net(torch.nn.Module):
    def __init__(self, widths):
        super().__init__()
        self.convs = torch.nn.ModuleList(EdgeConv(a, b) for a, b in zip(widths, widths[1:]))
        self.cls = torch.nn.Linear(widths[-1], 3)

    def forward(self, data):
        h = data["x"]
        for conv in self.convs:
            h = conv(h, data["edge_index"])
        return self.cls(h)


graph = dict(x=torch.randn(9, 5), edge_index=torch.randint(9, (2, 30)), y=torch.randint(3, (9,)))
net = Net([5, 8, 8])
opt = torch.optim.Adam(net.parameters(), lr=0.01, weight_decay=5e-4)
for epoch in range(3):
    opt.zero_grad()
    F.cross_entropy(net(graph), graph["y"]).backward()  # expect
    opt.step()
