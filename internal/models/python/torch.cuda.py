import _host
from torch import BoolTensor, ByteTensor, FloatTensor, LongTensor

is_available = _host.has_gpu


def device_count():
    if not is_available():
        return 0
    return _host.world_size() if _host.has_several_gpus() else 1
