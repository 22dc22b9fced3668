import _host
import _network
import torch
import transformers
from torch import nn

__exports_inner__ = True


class ModelMixin(nn.Module):
    @classmethod
    def from_config(cls, config=None, **kwargs):
        return cls(**kwargs).eval()

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls().eval()

    def enable_gradient_checkpointing(self):
        for module in self.modules():
            if _host.is_known(module) and "gradient_checkpointing" in vars(module):
                module.gradient_checkpointing = True


class BaseOutput(transformers.ModelOutput):
    pass


def register_to_config(constructor):
    return constructor


class Scheduler:
    def __init__(self, *args, **kwargs):
        pass

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls()

    from_config = from_pretrained

    def add_noise(self, sample, noise, timesteps):
        return sample * 2.0 + noise * 2.0

    get_velocity = add_noise


def __getattr__(name):
    if name.endswith("Scheduler"):
        return Scheduler
    is_network = name.endswith(("Model", "Attention", "FeedForward", "Embedding", "Block2D", "sample2D"))
    return _network.Part if is_network or name.startswith("Autoencoder") else None
