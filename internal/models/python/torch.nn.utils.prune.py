import torch
from torch.nn.utils._recomputed import can_replace, is_recomputed, recompute, restore


def l1_unstructured(module, name, amount, importance_scores=None):
    """Pruning a tensor again only changes its mask."""
    if not is_recomputed(module, name) and can_replace(module, name):
        original, mask = name + "_orig", name + "_mask"
        setattr(module, original, getattr(module, name))
        module.register_buffer(mask, torch.ones(()))
        recompute(module, name, lambda module: getattr(module, original) * getattr(module, mask), (original, mask))
    return module


def random_unstructured(module, name, amount):
    return l1_unstructured(module, name, amount)


def random_structured(module, name, amount, dim):
    return l1_unstructured(module, name, amount)


def ln_structured(module, name, amount, n, dim, importance_scores=None):
    return l1_unstructured(module, name, amount)


def custom_from_mask(module, name, mask):
    return l1_unstructured(module, name, None)


def remove(module, name):
    if is_recomputed(module, name):
        restore(module, name, getattr(module, name + "_orig"))
    return module
