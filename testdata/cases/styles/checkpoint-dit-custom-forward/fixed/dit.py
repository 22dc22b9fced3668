import torch
import torch.utils.checkpoint
from torch import nn


class DiT(nn.Module):
    def __init__(self, depth=2):
        super().__init__()
        self.patch = nn.Linear(3, 6)
        self.blocks = nn.ModuleList(nn.Sequential(nn.LayerNorm(6), nn.Linear(6, 6)) for _ in range(depth))
        self.final = nn.Linear(6, 3)
        self.gradient_checkpointing = False

    def enable_gradient_checkpointing(self):
        self.gradient_checkpointing = True

    def forward(self, x):
        def wrap(module):
            def call(*inputs):
                return module(*inputs)

            return call

        h = self.patch(x)
        for block in self.blocks:
            if self.training and self.gradient_checkpointing:
                h = h + torch.utils.checkpoint.checkpoint(wrap(block), h, use_reentrant=False)
            else:
                h = h + block(h)
        return self.final(h)
