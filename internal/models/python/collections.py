from collections.abc import *

import _host

OrderedDict = dict


class UserDict(dict):
    @property
    def data(self):
        return self


class defaultdict(dict):
    def __init__(self, factory=None, *args, **kwargs):
        dict.__init__(self, *args, **kwargs)
        self.default_factory = factory

    def __missing__(self, key):
        self[key] = value = self.default_factory()
        return value


class deque(list):
    def __init__(self, iterable=(), maxlen=None):
        self.maxlen = maxlen
        self.__limit__(maxlen)
        self.extend(iterable)

    def appendleft(self, item):
        self.insert(0, item)

    def popleft(self):
        return self.pop(0)


class Record(tuple):
    """The base of named tuples."""

    def __init__(self, *args, **kwargs):
        kwargs.update(zip(self._fields, args))
        for name in self._fields:
            value = kwargs[name] if name in kwargs else getattr(self, name, None)
            setattr(self, name, value)
            self.append(value)

    def _asdict(self):
        return dict(zip(self._fields, self))

    def _replace(self, **changes):
        return type(self)(**{**self._asdict(), **changes})


def namedtuple(typename, field_names, **kwargs):
    if not _host.is_known(field_names):
        return _host.unknown()
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    return type(typename, (Record,), {"_fields": tuple(field_names)})
