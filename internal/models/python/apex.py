import contextlib

import _host
import _torch
import torch

__exports_inner__ = True
FusedLayerNorm = torch.nn.LayerNorm
SyncBatchNorm = torch.nn.SyncBatchNorm
convert_syncbn_model = SyncBatchNorm.convert_sync_batchnorm


class DistributedDataParallel(torch.nn.Module):
    """Unlike PyTorch's, it broadcasts no buffers. Its exchange of gradients is not modelled."""

    def __init__(self, module, *args, **kwargs):
        super().__init__()
        self.module = module
        _torch.note_wrapper(self, "DistributedDataParallel", None)

    def forward(self, *args, **kwargs):
        return self.module(*args, **kwargs)

    def disable_allreduce(self):
        pass

    enable_allreduce = disable_allreduce


def FusedAdam(params, *args, **kwargs):
    return torch.optim.Adam(params, fused=True)


FusedSGD = FusedLAMB = FusedAdam


def initialize(models, optimizers=None, **kwargs):
    # Each level but O0 casts the weights, or patches PyTorch's functions to cast their arguments.
    _torch.doubt_autocast(_host.unknown())
    for model in models if _host.is_known(models) and isinstance(models, list) else [models]:
        _torch.relocate(model, None, _host.unknown())
    return models if optimizers is None else (models, optimizers)


def scale_loss(loss, optimizers, **kwargs):
    return contextlib.nullcontext(loss * 2.0)
