import torch
from accelerate import Accelerator
from torch import nn


class Diffusion(nn.Module):
    def __init__(self):
        super().__init__()
        self.eps = nn.Sequential(nn.Linear(3, 6), nn.SiLU(), nn.Linear(6, 3))

    def p_losses(self, x0):
        noise = torch.randn_like(x0)
        return (self.eps(0.8 * x0 + 0.6 * noise) - noise).square().mean()

    def forward(self, x0):
        return self.p_losses(x0)


accelerator = Accelerator()
model = Diffusion()
model, opt = accelerator.prepare(model, torch.optim.SGD(model.parameters(), 0.1))
torch.manual_seed(accelerator.process_index)
for _ in range(3):
    loss = model(torch.randn(4, 3))
    accelerator.backward(loss)
    opt.step()
    opt.zero_grad()

a, b = accelerator.gather(next(model.parameters()).detach()[None])
assert torch.allclose(a, b), "replicas differ"
