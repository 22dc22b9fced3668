import torch
from torch import nn


class Updater:
    def __init__(self, optimizers, window):
        self.optimizers, self.window = optimizers, window
        self.scaler = torch.amp.GradScaler("cpu")
        self.seen = 0

    def __call__(self, loss):
        self.scaler.scale(loss / self.window).backward()
        self.seen += 1
        if self.seen % self.window:
            return
        for opt in self.optimizers:
            self.scaler.unscale_(opt)
        for opt in self.optimizers:
            nn.utils.clip_grad_norm_(opt.param_groups[0]["params"], 1.0)
            self.scaler.step(opt)
            opt.zero_grad()
        self.scaler.update()


enc, dec = nn.Linear(4, 2), nn.Linear(2, 4)
update = Updater([torch.optim.Adam(m.parameters()) for m in (enc, dec)], window=2)
for x in torch.randn(6, 5, 4):
    update((dec(enc(x)) - x).square().mean())
