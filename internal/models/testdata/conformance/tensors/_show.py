from conformance import log


def show(name, tensor, start=0):
    """Logs a tensor's facts, without the sizes before the start."""
    log(name, tensor.device.type, str(tensor.dtype), tensor.dim(), *tensor.shape[start:])


def show_rank(name, tensor):
    log(name, tensor.device.type, str(tensor.dtype), tensor.dim())
