import os

import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel as DDP


def parallelise(net):
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return net
    if not dist.is_initialized():
        dist.init_process_group("gloo")
    return DDP(net, broadcast_buffers=False)


def sync():
    if dist.is_initialized():
        dist.barrier()
