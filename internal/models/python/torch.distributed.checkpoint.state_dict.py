import _host
import _torch
from torch.distributed.fsdp import STATE, has_layout


class StateDictOptions:
    full_state_dict = broadcast_from_rank0 = False

    def __init__(self, **options):
        vars(self).update(options)


def _asks(options, name):
    return _host.is_known(options) and options is not None and getattr(options, name)


def get_model_state_dict(model, *args, options=None, **kwargs):
    if has_layout(model, "flat") or (has_layout(model, "dtensor") and _asks(options, "full_state_dict")):
        _torch.log_collective(STATE)
    return _host.unknown()


get_optimizer_state_dict = get_model_state_dict


def get_state_dict(model, optimizers, *, options=None, **kwargs):
    return get_model_state_dict(model, options=options), _host.unknown()


def set_model_state_dict(model, *args, options=None, **kwargs):
    if _torch.is_initialized() and _asks(options, "broadcast_from_rank0"):
        _torch.log_collective("the broadcast of a model's state")
    return _host.unknown()


set_optimizer_state_dict = set_state_dict = set_model_state_dict
