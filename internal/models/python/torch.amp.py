import contextlib

import _torch
import torch


class autocast(contextlib.ContextDecorator):
    def __init__(self, device_type=None, dtype=None, enabled=True, **kwargs):
        self.enabled = enabled

    def __enter__(self):
        self.previous = torch.is_autocast_enabled()
        _torch.set_autocasting(self.enabled)

    def __exit__(self, *exception):
        _torch.set_autocasting(self.previous)


class GradScaler:
    def __init__(self, *args, enabled=True, **kwargs):
        self._enabled = enabled

    def is_enabled(self):
        return self._enabled

    def scale(self, outputs):
        return outputs * 2.0 if self._enabled else outputs

    def unscale_(self, optimizer):
        pass

    def step(self, optimizer, *args, **kwargs):
        return optimizer.step(*args, **kwargs)

    def update(self, new_scale=None):
        pass
