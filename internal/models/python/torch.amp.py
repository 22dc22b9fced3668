import contextlib

import _host
import _torch
import torch


class autocast(contextlib.ContextDecorator):
    def __init__(self, device_type=None, dtype=None, enabled=True, cache_enabled=None):
        self.device, self.fast_dtype, self.enabled = device_type, dtype, enabled

    def _recreate_cm(self):
        return _host.copy(self)

    def __enter__(self):
        self.previous = torch.is_autocast_enabled()
        _torch.set_autocast_enabled(self.enabled)
        self._outer = _torch.enter_autocast(self.device, self.fast_dtype, self.enabled)

    def __exit__(self, *exception):
        _torch.set_autocast_enabled(self.previous)
        _torch.leave_autocast(self._outer)


class GradScaler:
    def __init__(
        self,
        device="cuda",
        init_scale=2.0**16,
        growth_factor=2.0,
        backoff_factor=0.5,
        growth_interval=2000,
        enabled=True,
    ):
        self._device, self._enabled = device, enabled

    def is_enabled(self):
        return self._enabled

    def _note(self, method, *optimizer):
        if self._enabled:
            _torch.scaler_call(self, method, *optimizer)

    def _check_dtypes(self, optimizer):
        # A program may replace this method to allow float16.
        if self._enabled and not _host.defines(self, "_unscale_grads_") and "_unscale_grads_" not in vars(self):
            _torch.check_unscaled(optimizer.param_groups, self._device)

    def scale(self, outputs):
        return _torch.scaled(outputs * 2.0) if self._enabled else outputs

    def get_scale(self):
        self._note("get_scale")
        return _host.unknown()

    def unscale_(self, optimizer):
        self._note("unscale_", optimizer)
        self._check_dtypes(optimizer)
        if self._enabled:
            _torch.unscale(optimizer.param_groups)

    def step(self, optimizer, *args, **kwargs):
        self._note("step", optimizer)
        # A fused optimizer divides the gradients itself.
        if not optimizer.defaults.get("fused"):
            self._check_dtypes(optimizer)
        return optimizer.step(*args, **kwargs)

    def update(self, new_scale=None):
        self._note("update")
