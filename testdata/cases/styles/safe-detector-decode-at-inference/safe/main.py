import torch
import torch.nn.functional as F
from torch import nn


class Head(nn.Module):
    stride = 8

    def __init__(self):
        super().__init__()
        self.pred = nn.Conv2d(3, 5, 1)

    def forward(self, feat):
        y = self.pred(feat).permute(0, 2, 3, 1).sigmoid()
        if not self.training:
            y[..., :2] = (y[..., :2] * 2 - 0.5) * self.stride
            y[..., 2:4] *= 4 * self.stride
        return y


def evaluate(head):
    head.eval()
    found = head(torch.randn(1, 3, 2, 2))
    head.train()
    return int((found[..., 4] > 0.5).sum())


head = Head()
opt = torch.optim.SGD(head.parameters(), 0.01)
for epoch in range(2):
    for _ in range(2):
        opt.zero_grad()
        F.mse_loss(head(torch.randn(2, 3, 2, 2)), torch.rand(2, 2, 2, 5)).backward()
        opt.step()
    print(evaluate(head))
