"""The builtins that need no Go."""

import _host

__exact_tensors__ = True


def map(function, *iterables):
    return (function(*items) for items in zip(*iterables))


def filter(function, iterable):
    return (item for item in iterable if (item if function is None else function(item)))


def divmod(a, b):
    return a // b, a % b


def __import__(name, globals=None, locals=None, fromlist=(), level=0):
    module = _host.import_module(name)
    if not _host.is_known(name) or not _host.is_known(fromlist) or fromlist:
        return module
    return _host.import_module(name.partition(".")[0])


def enumerate_lazily(generator, index):
    for item in generator:
        yield index, item
        index += 1


class Contents:
    """What was read from a file, for a parser to load."""

    def __init__(self, path):
        self.path = path


class File(Contents):
    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def __iter__(self):
        return _host.unknown()

    def read(self):
        return Contents(self.path)


def open(file, *args, **kwargs):
    return File(str(file))


def load_contents(source, *args, **kwargs):
    return _host.load(source.path) if _host.is_known(source) else _host.unknown()


class Namespace:
    """A module's or an object's attributes, seen as a dict."""

    def __init__(self, owner):
        self.owner = owner

    def __getitem__(self, name):
        return getattr(self.owner, name)

    def __setitem__(self, name, value):
        setattr(self.owner, name, value)

    def __contains__(self, name):
        return hasattr(self.owner, name)

    def __iter__(self):
        return self.keys()

    def get(self, name, default=None):
        return getattr(self.owner, name, default)

    def keys(self):
        return dir(self.owner)

    def items(self):
        return [(name, self[name]) for name in self.keys()]

    def update(self, values):
        for name, value in values.items():
            self[name] = value


class Exception:
    def __init__(self, *args):
        self.args = args
