import torch
import torch.nn.functional as F
from torch import nn


def squash(s):
    n2 = s.pow(2).sum(-1, keepdim=True)
    return n2 / (1 + n2) * s / (n2 + 1e-8).sqrt()


class DigitCaps(nn.Module):
    def __init__(self, n_in=4, n_out=3, iters=3):
        super().__init__()
        self.W = nn.Parameter(0.1 * torch.randn(n_in, n_out, 2, 2))
        self.iters = iters

    def forward(self, u):
        votes = torch.einsum("bik,ijkl->bijl", u, self.W)
        b = torch.zeros(votes.shape[:3])
        for r in range(self.iters):
            c = F.softmax(b, dim=2)
            v = squash((c.unsqueeze(-1) * votes).sum(1))
            if r < self.iters - 1:
                b += (votes.detach() * v.detach().unsqueeze(1)).sum(-1)
        return v.norm(dim=-1)


caps = DigitCaps()
opt = torch.optim.Adam(caps.parameters())
for _ in range(2):
    hot = torch.zeros(5, 3).scatter_(1, torch.randint(3, (5, 1)), 1.0)
    length = caps(torch.randn(5, 4, 2))
    margin = hot * F.relu(0.9 - length) ** 2 + 0.5 * (1 - hot) * F.relu(length - 0.1) ** 2
    opt.zero_grad()
    margin.sum().backward()
    opt.step()
