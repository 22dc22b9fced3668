import _host

__exact_tensors__ = True


def copy(x):
    return _host.copy(x)


def deepcopy(x, memo=None):
    return _host.deepcopy(x, memo)
