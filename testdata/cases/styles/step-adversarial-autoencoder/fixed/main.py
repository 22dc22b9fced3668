import itertools

import torch
import torch.nn.functional as F
from torch import nn, optim

Q = nn.Sequential(nn.Linear(6, 8), nn.ReLU(), nn.Linear(8, 2))
P = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 6), nn.Sigmoid())
D = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 1))

ae_solver = optim.Adam(itertools.chain(Q.parameters(), P.parameters()), lr=1e-3)
q_solver = optim.Adam(Q.parameters(), lr=1e-4)
d_solver = optim.Adam(D.parameters(), lr=1e-4)


def reset_grad():
    for net in (Q, P, D):
        net.zero_grad()


for it in range(2):
    X = torch.rand(5, 6)

    z = Q(X)
    F.binary_cross_entropy(P(z), X).backward(retain_graph=True)
    ae_solver.step()
    reset_grad()

    (F.softplus(-D(torch.randn(5, 2))) + F.softplus(D(z.detach()))).mean().backward()
    d_solver.step()
    reset_grad()

    z = Q(X)
    F.softplus(-D(z)).mean().backward()
    q_solver.step()
    reset_grad()
