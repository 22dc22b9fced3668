import os

import torch
import yaml
from accelerate import Accelerator, DistributedDataParallelKwargs
from dit import DiT

with open(os.path.join(os.path.dirname(__file__), "train.yaml")) as f:
    conf = yaml.safe_load(f)

accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
model = DiT()
if conf["gradient_checkpointing"]:
    model.enable_gradient_checkpointing()
model, opt = accelerator.prepare(model, torch.optim.AdamW(model.parameters(), conf["lr"]))
for _ in range(conf["steps"]):
    x1, x0, t = torch.randn(4, 3), torch.randn(4, 3), torch.rand(4, 1)
    accelerator.backward((model(t * x1 + (1 - t) * x0) - (x1 - x0)).pow(2).mean())
    opt.step()
    opt.zero_grad()
accelerator.wait_for_everyone()
