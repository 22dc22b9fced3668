import math

import torch
from clip import TwoTower


class Loop:
    def __init__(self, model, after_step=()):
        self.model, self.after_step = model, list(after_step)
        self.opt = torch.optim.AdamW(model.parameters())

    def run(self, batches):
        for batch in batches:
            self.model(**batch).backward()
            self.opt.step()
            self.opt.zero_grad()
            for hook in self.after_step:
                hook(self)


def cap_temperature(loop):
    loop.model.logit_scale.clamp_(0, math.log(100))  # expect


Loop(TwoTower(), after_step=[cap_temperature]).run(
    {"image": torch.randn(3, 6), "text": torch.randint(9, (3, 2))} for _ in range(2)
)
