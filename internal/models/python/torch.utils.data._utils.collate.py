import _host
import _torch
import torch
from _known import is_a


def collate_tensor_fn(batch, *, collate_fn_map=None):
    return torch.stack(batch)


default_collate_fn_map = {torch.Tensor: collate_tensor_fn}


def collate(batch, *, collate_fn_map=None):
    """Follows tensors, and plain containers of them. Anything else is left to a function without a model."""
    if is_a(batch, (list, tuple)) and is_a(collate_fn_map, dict) and all(kind is torch.Tensor for kind in collate_fn_map):
        first = batch[0]
        if _torch.tensors_among([first]):
            return collate_fn_map[torch.Tensor](batch, collate_fn_map=collate_fn_map)
        if _host.is_known(first) and type(first) is dict:
            return {key: collate([item[key] for item in batch], collate_fn_map=collate_fn_map) for key in first}
        if _host.is_known(first) and type(first) in (list, tuple) and not _host.is_sample(first):
            return [collate([item[i] for item in batch], collate_fn_map=collate_fn_map) for i in range(len(first))]
    return torch.utils.data.collate(batch)


def default_collate(batch):
    return collate(batch, collate_fn_map=default_collate_fn_map)
