import torch
from accelerate import Accelerator
from loop import finish_step
from torch import nn

accelerator = Accelerator()
model = nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)
scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 100)
model, optimizer, scheduler = accelerator.prepare(model, optimizer, scheduler)
start = model.bias.item()
for x in torch.rand(4, 3, 2):
    with accelerator.accumulate(model):
        accelerator.backward((model(x) - 50).abs().mean())  # expect
        finish_step(accelerator, model, optimizer, scheduler)  # expect
assert model.bias.item() - start < 0.5, "gradients piled up"
