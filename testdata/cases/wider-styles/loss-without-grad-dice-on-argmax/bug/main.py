import torch
from accelerate import Accelerator
from dice import DiceLoss
from torch import nn

accelerator = Accelerator()
net = nn.Linear(4, 3)
net, opt = accelerator.prepare(net, torch.optim.Adam(net.parameters()))
criterion = DiceLoss(3)
for _ in range(2):
    loss = criterion(net(torch.randn(2, 6, 4)), torch.randint(3, (2, 6)))  # expect
    accelerator.backward(loss)  # expect
    opt.step()
    opt.zero_grad()
