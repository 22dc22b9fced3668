import torch
import torch.nn.functional as F


def nt_xent(a, b, temperature):
    z = F.normalize(torch.cat([a, b]), dim=-1)
    n = len(a)
    sim = torch.mm(z, z.t())
    sim /= temperature
    sim.fill_diagonal_(float("-inf"))
    partner = torch.arange(2 * n)
    partner[:n] += n
    partner[n:] -= n
    loss = F.cross_entropy(sim, partner)
    loss *= 2 * temperature
    return loss
