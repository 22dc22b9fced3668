import _torch
import torch

__exports_inner__ = True


def clip_grad_norm_(parameters, max_norm=None, *args, **kwargs):
    _torch.clip(parameters, max_norm)
    return torch.FloatTensor()


def clip_grad_value_(parameters, clip_value=None, *args, **kwargs):
    _torch.clip(parameters, clip_value)


clip_grad_norm = clip_grad_norm_


def spectral_norm(module, *args, **kwargs):
    """The layer then works with a weight that is computed anew in each forward."""
    module.weight_orig = module.weight
    module.register_forward_pre_hook(recompute_weight)
    return module


def recompute_weight(module, inputs):
    module.weight = module.weight_orig * 2.0


weight_norm = spectral_norm


def parameters_to_vector(parameters):
    return torch.cat(list(parameters))


def pack_padded_sequence(input, *args, **kwargs):
    return _torch.pass_on(input)


pad_sequence = pack_sequence = pack_padded_sequence


def pad_packed_sequence(sequence, *args, **kwargs):
    return _torch.pass_on(sequence), torch.LongTensor()
