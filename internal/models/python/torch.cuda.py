import os

import _host
from torch import TypedTensor

is_available = _host.has_gpu


def device_count():
    if not is_available():
        return 0
    return _host.world_size() if _has_several() else 1


def _has_several():
    """Whether there is a second device, and the program has not hidden it."""
    visible = dict.get(os.environ, "CUDA_VISIBLE_DEVICES")
    if _host.is_known(visible) and isinstance(visible, str) and "," not in visible:
        return False
    return _host.has_gpu() and _host.has_several_gpus()


class FloatTensor(TypedTensor):
    pass


class DoubleTensor(TypedTensor):
    pass


class HalfTensor(TypedTensor):
    pass


class BFloat16Tensor(TypedTensor):
    pass


class LongTensor(TypedTensor):
    pass


class IntTensor(TypedTensor):
    pass


class ShortTensor(TypedTensor):
    pass


class CharTensor(TypedTensor):
    pass


class ByteTensor(TypedTensor):
    pass


class BoolTensor(TypedTensor):
    pass
