import torch
import viz
from torch import nn


class Generator(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc, self.bn, self.out = nn.Linear(2, 4), nn.BatchNorm1d(4), nn.Linear(4, 3)

    def forward(self, z):
        return self.out(self.bn(self.fc(z)).relu())


G = Generator().train()
opt = torch.optim.Adam(G.parameters())
fixed_z = torch.randn(2, 2)
for it in range(1, 7):
    opt.zero_grad()
    torch.cdist(G(torch.randn(5, 2)), torch.randn(5, 3)).min(0).values.mean().backward()  # expect
    opt.step()
    if it % 2 == 0:
        viz.preview(G, fixed_z)  # expect
assert G.bn.num_batches_tracked == 6, "statistics missed some batches"
