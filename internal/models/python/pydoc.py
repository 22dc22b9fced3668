import _host


def locate(path, forceload=0):
    if not _host.is_known(path):
        return _host.unknown()
    module, _, name = path.rpartition(".")
    return getattr(_host.import_module(module), name) if module else _host.import_module(name)
