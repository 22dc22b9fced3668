import _outlines
import _torch
import torch
from torch.nn.utils._recomputed import can_replace, is_recomputed, recompute, restore

__exports_inner__ = True


def clip_grad_norm_(parameters, max_norm=None, norm_type=2.0, error_if_nonfinite=False, foreach=None):
    _torch.clip(parameters, max_norm)
    if _torch.has_layout(parameters, "dtensor"):
        _torch.log_collective("the clipping of sharded gradients")
    return torch.FloatTensor()


def clip_grad_value_(parameters, clip_value=None, foreach=None):
    _torch.clip(parameters, clip_value)


clip_grad_norm = clip_grad_norm_


def weight_norm(module, name="weight", dim=0):
    if can_replace(module, name):
        size, direction = name + "_g", name + "_v"
        setattr(module, size, _torch.parameter())
        setattr(module, direction, _torch.parameter())
        recompute(module, name, lambda module: getattr(module, direction) / getattr(module, size), (size, direction))
    return module


def spectral_norm(module, name="weight", n_power_iterations=1, eps=1e-12, dim=None):
    if can_replace(module, name):
        original = name + "_orig"
        setattr(module, original, getattr(module, name))
        recompute(module, name, lambda module: getattr(module, original) / getattr(module, original).sum(), (original,))
    return module


def remove_weight_norm(module, name="weight"):
    if is_recomputed(module, name):
        restore(module, name, _torch.parameter())
    return module


remove_spectral_norm = remove_weight_norm


def parameters_to_vector(parameters):
    return torch.cat(list(parameters))


def pack_padded_sequence(input, lengths, batch_first=False, enforce_sorted=True):
    _outlines.check_lengths(lengths)
    # Its data has a row for each step of each sequence.
    width = input.size(2) if _torch.rank(input) == 3 else None
    return _torch.describe(_torch.differentiable_copy(input), _torch.outline(_torch.outline(input, sizes=None), sizes=(..., width)))


def pack_sequence(sequences, enforce_sorted=True):
    return _torch.differentiable_copy(sequences)


def pad_packed_sequence(sequence, batch_first=False, padding_value=0.0, total_length=None):
    padded = _torch.describe(_torch.differentiable_copy(sequence), sequence)
    return padded, _torch.describe(torch.LongTensor(), _torch.outline(None, device="cpu", dtype=torch.int64, sizes=(None,)))
