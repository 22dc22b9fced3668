import torch
from torch import nn


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.enc, self.dec = nn.Linear(3, 2), nn.Linear(2, 3)


def set_grads(params, loss):
    params = list(params)
    for p, g in zip(params, torch.autograd.grad(loss, params)):
        p.grad = g


pair, prior = Pair(), nn.Linear(2, 1)
optimizers = {name: torch.optim.SGD(child.parameters(), 0.01) for name, child in pair.named_children()}
prior_opt = torch.optim.SGD(prior.parameters(), 0.01)
for x in torch.randn(4, 5, 3):
    z = pair.enc(x)
    (pair.dec(z) - x).square().mean().backward()
    for opt in optimizers.values():
        opt.step()
    pair.zero_grad(set_to_none=True)
    set_grads(prior.parameters(), (prior(z.detach()) - 50).abs().mean())
    prior_opt.step()
assert prior.bias.grad.abs() < 1.5, "gradients piled up"
