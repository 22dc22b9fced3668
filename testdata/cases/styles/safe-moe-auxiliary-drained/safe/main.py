import moe
import torch
from torch import nn

lm = nn.Sequential(moe.Mixture(4, 2), nn.GELU(), moe.Mixture(4, 2))
opt = torch.optim.AdamW(lm.parameters())
for micro in range(4):
    x = torch.randn(5, 4)
    loss = (lm(x) - x).pow(2).mean() + 0.01 * moe.drain()
    (loss / 2).backward()
    if micro % 2 == 1:
        opt.step()
        opt.zero_grad()
