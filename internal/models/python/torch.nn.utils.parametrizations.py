from torch import nn
from torch.nn.utils.parametrize import register_parametrization


class Normalised(nn.Module):
    """Saves the original. One tensor stands for the two that weight_norm keeps."""

    def forward(self, weight):
        return weight / weight.sum()


class Orthogonal(nn.Module):
    """Saves only tensors of its own."""

    def forward(self, weight):
        return weight.exp().clone()


def weight_norm(module, name="weight", dim=0):
    return register_parametrization(module, name, Normalised())


def spectral_norm(module, name="weight", n_power_iterations=1, eps=1e-12, dim=None):
    return register_parametrization(module, name, Normalised())


def orthogonal(module, name="weight", orthogonal_map=None, *, use_trivialization=True):
    return register_parametrization(module, name, Orthogonal())
