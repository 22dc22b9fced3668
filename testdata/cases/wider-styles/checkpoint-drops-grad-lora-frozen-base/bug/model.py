import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class LoRALinear(nn.Linear):
    def __init__(self, d):
        super().__init__(d, d)
        self.lora_A = nn.Parameter(torch.randn(d, 2))
        self.lora_B = nn.Parameter(torch.zeros(2, d))

    def forward(self, x):
        return super().forward(x) + x @ self.lora_A @ self.lora_B


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.wte = nn.Embedding(9, 4)
        self.h = nn.ModuleList([LoRALinear(4), LoRALinear(4)])
        self.score = nn.Linear(4, 2)

    def forward(self, ids):
        x = self.wte(ids)
        for block in self.h:
            x = checkpoint(block, x, use_reentrant=True).tanh()  # expect
        return self.score(x.mean(1))
