import torch
from torch import nn

ACTS = {"relu": nn.ReLU, "silu": nn.SiLU, "gelu": nn.GELU}


class Block(nn.Module):
    def __init__(self, c_in, c_out, act):
        super().__init__()
        self.proj = nn.Conv2d(c_in, c_out, 3, padding=1)
        self.norm = nn.GroupNorm(2, c_out)
        self.act = ACTS[act]()
        self.film = nn.Linear(8, c_out)

    def forward(self, x, emb):
        h = self.act(self.norm(self.proj(x)))
        h = h + self.film(emb)[:, :, None, None]
        return h


class Eps(nn.Module):
    def __init__(self, timesteps, width, act):
        super().__init__()
        self.t_emb = nn.Embedding(timesteps, 8)
        self.down = Block(1, width, act)
        self.up = Block(width, width, act)
        self.out = nn.Conv2d(2 * width, 1, 1)

    def forward(self, x, t):
        emb = self.t_emb(t)
        skip = self.down(x, emb)
        return self.out(torch.cat([self.up(skip, emb), skip], 1))
