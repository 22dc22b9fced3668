import torch
from replay import Prioritised
from torch import nn

states, returns = torch.randn(16, 3), torch.randn(16)
value = nn.Linear(3, 1)
opt = torch.optim.Adam(value.parameters())
memory = Prioritised(16)
for _ in range(3):
    idx = memory.sample(4)
    td = value(states[idx]).squeeze(1) - returns[idx]
    opt.zero_grad()
    td.square().mean().backward()
    opt.step()
    memory.reprioritise(idx, td)  # expect
