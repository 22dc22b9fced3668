import torch
from blocks import Res

score = Res(2, nonlinearity="swish")
opt = torch.optim.Adam(score.parameters(), 2e-4)
for _ in range(2):
    x, t = torch.randn(3, 2, 5), torch.rand(3, 1)
    z = torch.randn_like(x)
    x += t[..., None] * z
    loss = (score(x, t) * t[..., None] + z).square().mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
