import _host
import _torch
import torch

__exports_inner__ = True


def clip_grad_norm_(parameters, max_norm=None, *args, **kwargs):
    _torch.clip(parameters, max_norm)
    return torch.FloatTensor()


def clip_grad_value_(parameters, clip_value=None, *args, **kwargs):
    _torch.clip(parameters, clip_value)


clip_grad_norm = clip_grad_norm_


def spectral_norm(module, name="weight", *args, **kwargs):
    """The layer then works with a weight that is computed anew in each forward."""

    def recompute(module, inputs):
        setattr(module, name, getattr(module, name + "_orig") * 2.0)

    setattr(module, name + "_orig", getattr(module, name))
    setattr(module, name, _host.unknown())
    module.register_forward_pre_hook(recompute)
    return module


def register_parametrization(module, tensor_name, *args, **kwargs):
    return spectral_norm(module, tensor_name)


weight_norm = orthogonal = spectral_norm
l1_unstructured = random_unstructured = ln_structured = random_structured = custom_from_mask = spectral_norm


def parameters_to_vector(parameters):
    return torch.cat(list(parameters))


def pack_padded_sequence(input, *args, **kwargs):
    return _torch.differentiable_copy(input)


pad_sequence = pack_sequence = pack_padded_sequence


def pad_packed_sequence(sequence, *args, **kwargs):
    return _torch.differentiable_copy(sequence), torch.LongTensor()
