import contextlib

import torch
from torch.distributed.fsdp import FullyShardedDataParallel as DistributedDataParallel

__exports_inner__ = True
FusedLayerNorm = torch.nn.LayerNorm
SyncBatchNorm = torch.nn.SyncBatchNorm
convert_syncbn_model = SyncBatchNorm.convert_sync_batchnorm


def FusedAdam(params, *args, **kwargs):
    return torch.optim.Adam(params, fused=True)


FusedSGD = FusedLAMB = FusedAdam


def initialize(models, optimizers=None, **kwargs):
    return models if optimizers is None else (models, optimizers)


def scale_loss(loss, optimizers, **kwargs):
    return contextlib.nullcontext(loss * 2.0)
