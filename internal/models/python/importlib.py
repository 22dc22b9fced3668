import _host


class SomeModule:
    """A module whose name is not known, as when a folder is scanned: it has whatever the project defines."""

    def __getattr__(self, name):
        return _host.find_definition(name) or _host.unknown()


def import_module(name, package=None):
    if not _host.is_known(name):
        return SomeModule()
    module = _host.import_module(name, package)
    if not _host.is_known(module) and isinstance(name, str) and lies_in_plain_file(name, package):
        raise ModuleNotFoundError(name)
    return module


def lies_in_plain_file(name, package):
    """Whether a part of a dotted name, other than its last, is a module of the project and no package."""
    parent_name = name.rpartition(".")[0]
    if not parent_name.strip("."):
        return False
    parent = _host.import_module(parent_name, package)
    if not _host.is_known(parent):
        return lies_in_plain_file(parent_name, package)
    file = parent.__file__
    return _host.is_known(file) and file.endswith(".py") and not file.endswith("/__init__.py")


def reload(module):
    return module
