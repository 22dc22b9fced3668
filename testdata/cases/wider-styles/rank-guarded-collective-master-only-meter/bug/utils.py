import functools

import torch
import torch.distributed as dist


def master_only(fn):
    @functools.wraps(fn)
    def wrapper(*args, **kwargs):
        if dist.get_rank() == 0:  # expect
            return fn(*args, **kwargs)

    return wrapper


class Meter:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def update(self, value):
        self.total += value
        self.count += 1

    @property
    def global_avg(self):
        pair = torch.tensor([self.total, self.count])
        dist.all_reduce(pair)  # expect
        return (pair[0] / pair[1]).item()
