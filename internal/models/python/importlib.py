import _host


class SomeModule:
    """A module whose name is not known, as when a folder is scanned: it has whatever the project defines."""

    def __getattr__(self, name):
        return _host.find_definition(name) or _host.unknown()


def import_module(name, package=None):
    return _host.import_module(name, package) if _host.is_known(name) else SomeModule()


def reload(module):
    return module
