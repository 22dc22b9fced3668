import kd
import torch
from accelerate import Accelerator
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


def run(recipe):
    acc = Accelerator()
    big = nn.Sequential(nn.Linear(6, 16), nn.GELU(), nn.Linear(16, 4)).eval().to(acc.device)
    small = nn.Linear(6, 4)
    opt = torch.optim.AdamW(small.parameters())
    dl = DataLoader(TensorDataset(torch.randn(8, 6), torch.rand(8, 4).round()), batch_size=4)
    small, opt, dl = acc.prepare(small, opt, dl)
    for x, tags in dl:
        with torch.no_grad():
            guide = big(x)
        acc.backward(kd.objective(small(x), guide, tags, recipe))  # expect
        opt.step()
        opt.zero_grad()


run(kd.Recipe(T=4.0))
