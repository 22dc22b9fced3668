from types import SimpleNamespace

import torch
from accelerate import Accelerator
from torch import nn


class Denoiser(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.config = SimpleNamespace(in_channels=channels)
        self.conv = nn.Conv1d(channels, channels, 1)

    def forward(self, x):
        return self.conv(x)


@torch.no_grad()
def log_samples(unet):
    x = torch.randn(1, unet.config.in_channels, 4)  # expect
    return (x - unet(x)).std().item()


accelerator = Accelerator()
unet = Denoiser(2)
unet, opt = accelerator.prepare(unet, torch.optim.Adam(unet.parameters()))  # expect
for step in range(1, 5):
    noise = torch.randn(3, 2, 4)
    accelerator.backward((unet(noise) - noise).square().mean())
    opt.step()
    opt.zero_grad()
    if step % 2 == 0:
        accelerator.print(log_samples(unet))  # expect
accelerator.wait_for_everyone()
