import _host
from torch import BoolTensor, ByteTensor, FloatTensor, LongTensor

is_available = _host.has_gpu


def device_count():
    return _host.world_size() if is_available() else 0
