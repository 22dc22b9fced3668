"""What weight_norm, spectral_norm and pruning share: a hook that computes a weight anew before each forward."""

import _host
import _torch


def can_replace(module, name):
    """A summarised layer has no tensor of that name to replace."""
    return _host.is_known(module) and _torch.is_module(module) and _torch.is_parameter(vars(module).get(name))


def recompute(module, name, compute, parts):
    """The parts are the attributes that take the weight's place."""

    def hook(module, inputs):
        setattr(module, name, compute(module))

    vars(module).setdefault("_recomputed", {})[name] = (module.register_forward_pre_hook(hook), parts)
    # Until the first forward, programs only initialise or measure it.
    setattr(module, name, _host.unknown())


def is_recomputed(module, name):
    return _host.is_known(module) and name in vars(module).get("_recomputed", ())


def restore(module, name, parameter):
    handle, parts = module._recomputed.pop(name)
    handle.remove()
    for part in parts:
        delattr(module, part)
    setattr(module, name, parameter)
