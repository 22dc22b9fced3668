import torch
import torch.nn.functional as F
from surgery import Projected
from torch import nn

net = nn.ModuleDict(
    {"rep": nn.Sequential(nn.Linear(4, 6), nn.ReLU()), "depth": nn.Linear(6, 1), "seg": nn.Linear(6, 3)}
)
solver = Projected(torch.optim.Adam(net.parameters()))
for _ in range(2):
    x, d, s = torch.randn(5, 4), torch.rand(5, 1), torch.randint(3, (5,))
    z = net["rep"](x)  # expect
    solver.minimise([F.l1_loss(net["depth"](z), d), F.cross_entropy(net["seg"](z), s)])  # expect
