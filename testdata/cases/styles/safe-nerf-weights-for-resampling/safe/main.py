import torch
from torch import nn


def composite(raw, z, white=True):
    delta = torch.cat([z[:, 1:] - z[:, :-1], torch.full_like(z[:, :1], 10.0)], -1)
    alpha = 1 - torch.exp(-raw[..., 3].relu() * delta)
    trans = torch.cumprod(torch.cat([torch.ones_like(alpha[:, :1]), 1 - alpha + 1e-10], -1), -1)[:, :-1]
    w = alpha * trans
    rgb = (w[..., None] * raw[..., :3].sigmoid()).sum(-2)
    if white:
        rgb += 1 - w.sum(-1, keepdim=True)
    return rgb, w


def resample(z, w):
    w = w.detach() + 1e-5
    w /= w.sum(-1, keepdim=True)
    picks = z.gather(1, torch.multinomial(w, 2, replacement=True))
    return torch.cat([z, picks], -1).sort(-1).values


field = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 4))
opt = torch.optim.Adam(field.parameters(), 5e-4)
for i in range(2):
    dirs, pixels = torch.randn(5, 1, 3), torch.rand(5, 3)
    z = torch.linspace(2, 6, 4).expand(5, 4)
    coarse, w = composite(field(dirs * z[..., None]), z)
    z = resample(z, w)
    fine, _ = composite(field(dirs * z[..., None]), z)
    loss = ((coarse - pixels) ** 2).mean()
    loss += ((fine - pixels) ** 2).mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
