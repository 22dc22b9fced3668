import _host


def import_module(name, package=None):
    return _host.import_module(name, package)


def reload(module):
    return module
