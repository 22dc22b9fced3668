import torch
import torch.nn.functional as F
from accelerate import Accelerator
from torch import nn


def divergence(logits, reference):
    return F.kl_div(logits.log_softmax(-1), reference.detach().softmax(-1), reduction="batchmean")


def vat(model, x, clean, xi=1e-2, eps=1.0, power=2):
    d = torch.randn_like(x)
    for _ in range(power):
        d = (xi * F.normalize(d)).requires_grad_()
        (d,) = torch.autograd.grad(divergence(model(x + d), clean), d)
    return divergence(model(x + eps * F.normalize(d)), clean)


def main():
    accelerator = Accelerator(gradient_accumulation_steps=2)
    model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3))
    model, opt = accelerator.prepare(model, torch.optim.Adam(model.parameters()))
    for _ in range(4):
        x, y = torch.randn(5, 4), torch.randint(3, (5,))
        with accelerator.accumulate(model):
            clean = model(x)
            accelerator.backward(F.cross_entropy(clean, y) + vat(model, x, clean))
            opt.step()
            opt.zero_grad()


main()
