import torch
from losses import MaskLoss
from torch import nn


class Seg(nn.Module):
    def __init__(self, final_sigmoid=True):
        super().__init__()
        self.conv = nn.Conv2d(1, 1, 1)
        self.final = nn.Sigmoid() if final_sigmoid else nn.Identity()  # expect

    def forward(self, x):
        return {"mask": self.final(self.conv(x))}  # expect


torch.manual_seed(0)
net, criterion = Seg(), MaskLoss()
opt = torch.optim.Adam(net.parameters(), 0.3)
image = torch.randn(2, 1, 4, 4).sign()
for _ in range(40):
    loss = criterion(net(image), (image > 0).float())  # expect
    opt.zero_grad()
    loss.backward()
    opt.step()
assert loss.item() < 0.2, "loss stalled"
