import torch
import torch.nn.functional as F
from gradcache import cached_step
from torch import nn


def in_batch(reps):
    q, p = reps[0::2], reps[1::2]
    return F.cross_entropy(q @ p.T, torch.arange(len(q)))


bert = nn.Sequential(nn.EmbeddingBag(20, 6), nn.Linear(6, 4), nn.Tanh())
opt = torch.optim.AdamW(bert.parameters())
for step in range(2):
    tokens = torch.randint(20, (8, 3))
    print(cached_step(bert, tokens.split(4), in_batch))
    opt.step()
    opt.zero_grad()
