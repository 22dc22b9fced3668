import snn
import torch
from torch import nn

T = 3
net = nn.Sequential(nn.Linear(5, 8), snn.LIF(), nn.Linear(8, 2), snn.LIF())
opt = torch.optim.Adam(net.parameters())
for img, onehot in [(torch.rand(4, 5), torch.eye(2).repeat(2, 1))] * 3:
    rate = sum(net(torch.bernoulli(img)) for _ in range(T)) / T  # expect
    opt.zero_grad()
    nn.functional.mse_loss(rate, onehot).backward()  # expect
    opt.step()
