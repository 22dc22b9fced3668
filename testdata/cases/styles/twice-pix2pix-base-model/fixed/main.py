from types import SimpleNamespace

import torch
from models.paired import PairedModel

model = PairedModel(SimpleNamespace(lr=2e-4, lam=100.0))
for data in [{"A": torch.rand(2, 1, 4, 4), "B": torch.rand(2, 1, 4, 4)} for _ in range(2)]:
    model.set_input(data)
    model.optimize_parameters()
