from dataclasses import dataclass

import torch
from accelerate import Accelerator
from torch import nn


@dataclass
class Cfg:
    norm: str = "bn"
    width: int = 4


class ReID(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        norm = nn.BatchNorm1d(cfg.width) if cfg.norm == "bn" else nn.GroupNorm(2, cfg.width)
        self.register_buffer("pixel_mean", torch.full((5,), 0.45))
        self.net = nn.Sequential(nn.Linear(5, cfg.width), norm, nn.ReLU(), nn.Linear(cfg.width, 3))

    def forward(self, img):
        return self.net(img - self.pixel_mean)


accelerator = Accelerator()
model = ReID(Cfg(norm="gn"))
model, opt = accelerator.prepare(model, torch.optim.Adam(model.parameters()))
triplet = nn.TripletMarginLoss()
for _ in range(2):
    anchor, pos, neg = map(model, torch.rand(3, 4, 5))
    accelerator.backward(triplet(anchor, pos, neg))
    opt.step()
    opt.zero_grad()
accelerator.wait_for_everyone()
