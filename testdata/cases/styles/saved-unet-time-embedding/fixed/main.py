import json
from pathlib import Path

import torch
from unet import Eps

cfg = json.loads((Path(__file__).parent / "config.json").read_text())
abar = torch.cumprod(1 - torch.linspace(1e-4, 0.02, cfg["timesteps"]), 0)
eps_theta = Eps(cfg["timesteps"], **cfg["model"])
adam = torch.optim.AdamW(eps_theta.parameters(), lr=cfg["lr"])

for step in range(cfg["steps"]):
    x0 = torch.rand(2, 1, 4, 4) * 2 - 1
    t = torch.randint(cfg["timesteps"], (2,))
    noise = torch.randn_like(x0)
    a = abar[t].view(-1, 1, 1, 1)
    loss = (eps_theta(a.sqrt() * x0 + (1 - a).sqrt() * noise, t) - noise).square().mean()
    loss.backward()
    adam.step()
    adam.zero_grad(set_to_none=True)
