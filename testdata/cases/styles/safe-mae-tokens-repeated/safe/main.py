import torch
from torch import nn


class MAE(nn.Module):
    def __init__(self, n=5, d=4):
        super().__init__()
        table = torch.zeros(n, d)
        table[:, 0::2] = torch.arange(n).unsqueeze(1).sin()
        table[:, 1::2] = torch.arange(n).unsqueeze(1).cos()
        self.pos = nn.Parameter(table)
        self.mask_token = nn.Parameter(torch.empty(1, 1, d).normal_(std=0.02))
        self.scale = nn.Parameter(torch.ones(d), requires_grad=False)
        self.scale.mul_(d**-0.5)
        self.enc, self.dec = nn.Linear(3, d), nn.Linear(d, 3)

    def forward(self, patches, visible):
        b, n, _ = patches.shape
        tokens = self.mask_token.repeat(b, n, 1)
        tokens[:, visible] = self.enc(patches[:, visible])
        tokens += self.pos
        return self.dec(tokens * self.scale)


mae = MAE()
opt = torch.optim.AdamW(p for p in mae.parameters() if p.requires_grad)
for _ in range(2):
    patches = torch.randn(2, 5, 3)
    opt.zero_grad()
    (mae(patches, torch.randperm(5)[:2]) - patches).pow(2).mean().backward()
    opt.step()
