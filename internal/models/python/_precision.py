"""Mixed precision, as the frameworks apply it to a module."""

import _torch
import torch
from torch.utils.data import _map_tensors


def autocast(device, precision):
    return torch.autocast(device, torch.bfloat16 if precision == "bf16" else torch.float16)


def to_float32(output):
    return _map_tensors(lambda tensor: tensor.float() if _torch.is_parameter(tensor) else tensor, output)


class Defaults:
    """A block in which factories use another device or dtype, where that is not None."""

    def __init__(self, device, dtype):
        self.device, self.dtype = device, dtype

    def __enter__(self):
        self.outer = _torch.enter_defaults(self.device, self.dtype)

    def __exit__(self, *exception):
        _torch.leave_defaults(self.outer)


class CastForward:
    """Runs a module's calls under autocast, and gives their results in full precision."""

    def __init__(self, module, device, precision):
        self.device, self.precision = device, precision
        self.hooks = module.register_forward_pre_hook(self.enter), module.register_forward_hook(self.leave)

    def enter(self, module, args):
        self.block = autocast(self.device, self.precision)
        self.block.__enter__()

    def leave(self, module, args, output):
        self.block.__exit__()
        return to_float32(output)

    def remove(self):
        for hook in self.hooks:
            hook.remove()
