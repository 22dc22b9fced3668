import _host
from torch import TypedTensor

is_available = _host.has_gpu


def device_count():
    if not is_available():
        return 0
    return _host.world_size() if _host.has_several_gpus() else 1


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
