import torch
import torch.nn.functional as F


class SupCon(torch.nn.Module):
    def __init__(self, tau=0.2):
        super().__init__()
        self.tau = tau

    def forward(self, z, y):
        z = F.normalize(z, dim=1)
        e = torch.exp(z @ z.T / self.tau)
        e = e * (1 - torch.eye(len(z)))
        same = (y[:, None] == y[None]).float()
        return -torch.log((e * same).sum(1) / e.sum(1)).mean()
