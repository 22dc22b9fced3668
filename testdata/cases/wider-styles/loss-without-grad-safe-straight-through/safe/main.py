import torch
from torch import nn


class Quantise(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("book", torch.randn(5, 2))

    def forward(self, z):
        with torch.no_grad():
            nearest = self.book[torch.cdist(z, self.book).argmin(1)]
        return z + (nearest - z).detach()


def total(terms):
    result = torch.tensor(0.0)
    for term in terms:
        result += term
    return result


enc, vq, dec = nn.Linear(4, 2), Quantise(), nn.Linear(2, 4).requires_grad_(False)
opt = torch.optim.SGD(enc.parameters(), 0.1)
before = enc.weight.detach().clone()
for x in torch.randn(3, 6, 4):
    code = vq(enc(x))
    opt.zero_grad()
    total([(code > 0).float().mean(), (dec(code) - x).square().mean()]).backward()
    opt.step()
assert not torch.equal(before, enc.weight), "encoder did not learn"
