import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel as DDP


class Denoiser(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(6, 8), nn.BatchNorm1d(8), nn.SiLU(), nn.Linear(8, 3))

    def forward(self, x, guess):
        return self.net(torch.cat([x, guess], 1))


class Diffusion:
    def training_losses(self, model, x0, self_cond):
        xt = 0.8 * x0 + 0.6 * torch.randn_like(x0)
        guess = torch.zeros_like(x0)
        if self_cond:
            with torch.no_grad():
                guess = model(xt, guess)
        return {"mse": (model(xt, guess) - x0).pow(2).mean(1)}


dist.init_process_group("gloo")
ddp_model = DDP(Denoiser())
opt = torch.optim.AdamW(ddp_model.parameters())
for step in range(4):
    terms = Diffusion().training_losses(ddp_model, torch.randn(4, 3), self_cond=step % 2 == 0)
    opt.zero_grad()
    terms["mse"].mean().backward()
    opt.step()
dist.barrier()
