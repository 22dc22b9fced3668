import functools

import _host
import _network
import _torch
import timm._layouts as layouts
import torch
from torch import nn

__exports_inner__ = True


def create_model(model_name, *args, **options):
    return _network.create(model_name, layouts, **options)


def __getattr__(name):
    """Each architecture has a factory of its name."""
    return None if _network.look_up(layouts, name) is None else functools.partial(create_model, name)


def register_model(function):
    return function


def trunc_normal_(tensor, *args, **kwargs):
    return nn.init.trunc_normal_(tensor)


def to_2tuple(value):
    return value if _host.is_known(value) and isinstance(value, tuple) else (value, value)


def drop_path(x, drop_prob=0.0, training=False, **kwargs):
    return x * 2.0 if drop_prob and training else x


class DropPath(nn.Module):
    def __init__(self, drop_prob=0.0, **kwargs):
        super().__init__()
        self.drop_prob = drop_prob

    def forward(self, x):
        return drop_path(x, self.drop_prob, self.training)


Mlp = PatchEmbed = Attention = Block = nn.Composite


class NativeScaler:
    def __call__(self, loss, optimizer, *args, create_graph=False, need_update=True, **kwargs):
        loss.backward(create_graph=create_graph)
        if need_update:
            optimizer.step()


def create_optimizer(args, model, *rest, **kwargs):
    return create_optimizer_v2(model)


def create_optimizer_v2(model_or_params, *args, **kwargs):
    is_list = _host.is_known(model_or_params) and not _torch.is_module(model_or_params)
    return torch.optim.AdamW(model_or_params if is_list else model_or_params.parameters())
