import copy

import torch
import torch.nn.functional as F
from accelerate import Accelerator
from torch import nn


class BYOL(nn.Module):
    def __init__(self):
        super().__init__()
        self.online = nn.Linear(4, 3)
        self.predictor = nn.Linear(3, 3)
        self.target = copy.deepcopy(self.online)
        self.target.requires_grad_(False)

    def forward(self, a, b):
        with torch.no_grad():
            goal = self.target(b)
        return 2 - 2 * F.cosine_similarity(self.predictor(self.online(a)), goal).mean()


accelerator = Accelerator()
learner = BYOL()
learner, opt = accelerator.prepare(learner, torch.optim.Adam(learner.parameters()))
for _ in range(3):
    accelerator.backward(learner(*torch.randn(2, 5, 4)))
    opt.step()
    opt.zero_grad()
accelerator.wait_for_everyone()
