import contextlib

import torch

__exports_inner__ = True


class FullyShardedDataParallel(torch.nn.Module):
    def __init__(self, module, *args, **kwargs):
        super().__init__()
        self.module = module

    def __getattr__(self, name):
        return getattr(self.module, name)

    def forward(self, *args, **kwargs):
        return self.module(*args, **kwargs)

    def no_sync(self):
        return contextlib.nullcontext()


def fully_shard(module, **kwargs):
    return module
