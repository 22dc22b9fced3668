import functools

import torch


def untracked(fn):
    @functools.wraps(fn)
    def inner(*args, **kwargs):
        with torch.set_grad_enabled(False):
            return fn(*args, **kwargs)

    return inner


def _sign_update(p, m, lr, wd):
    p.mul_(1 - lr * wd)
    p -= lr * torch.sign(0.9 * m + 0.1 * p.grad)
    m.lerp_(p.grad, 0.01)


class Lion(torch.optim.Optimizer):
    def __init__(self, params, lr=1e-4, wd=0.0):
        super().__init__(params, dict(lr=lr, wd=wd))

    @untracked
    def step(self):
        for group in self.param_groups:
            for p in filter(lambda p: p.grad is not None, group["params"]):
                m = self.state[p].setdefault("m", torch.zeros_like(p))
                _sign_update(p, m, group["lr"], group["wd"])
