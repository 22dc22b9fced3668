import torch
from nets import Critic


def hinge(real, fake):
    return torch.relu(1 - real).mean() + torch.relu(1 + fake).mean()


D = Critic()
optD = torch.optim.Adam(D.parameters(), 2e-4, (0.0, 0.9))
n_iter = 0
while n_iter < 2:
    lossD = hinge(D(torch.rand(2, 1, 4, 4)), D(torch.randn(2, 1, 4, 4)))
    optD.zero_grad()
    lossD.backward()  # expect
    optD.step()
    n_iter += 1
