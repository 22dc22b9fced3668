import torch
import torch.distributed as dist


def concat_all_gather(t):
    slots = [torch.ones_like(t) for _ in range(dist.get_world_size())]
    with torch.no_grad():
        dist.all_gather(slots, t.contiguous())  # expect
    return torch.cat(slots)  # expect
