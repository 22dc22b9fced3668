from collections.abc import *

import _host

__exact_tensors__ = True

OrderedDict = dict


class UserDict(dict):
    @property
    def data(self):
        return self


class defaultdict(dict):
    def __init__(self, factory=None, /, *args, **kwargs):
        dict.__init__(self, *args, **kwargs)
        self.default_factory = factory

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        self[key] = value = self.default_factory()
        return value


class deque(list):
    def __init__(self, iterable=(), maxlen=None):
        self.maxlen = maxlen
        self.__limit__(maxlen)
        self.extend(iterable)

    def appendleft(self, item, /):
        if self.maxlen is not None and len(self) == self.maxlen:
            self.pop()
        self.insert(0, item)

    def extendleft(self, iterable, /):
        for item in iterable:
            self.appendleft(item)

    def rotate(self, n=1, /):
        items = list(self)
        cut = -n % len(items) if items else 0
        self.clear()
        self.extend(items[cut:] + items[:cut])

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

    @classmethod
    def _make(cls, iterable):
        return cls(*iterable)

    def _asdict(self):
        return dict(zip(self._fields, self))

    def _replace(self, **changes):
        return type(self)(**{**self._asdict(), **changes})


def namedtuple(typename, field_names, *, rename=False, defaults=None, module=None):
    if not _host.is_known(field_names) or not _host.is_known(defaults) or rename:
        return _host.unknown()
    if isinstance(field_names, str):
        field_names = field_names.replace(",", " ").split()
    given = dict(zip(reversed(field_names), reversed(defaults))) if defaults else {}
    return type(typename, (Record,), {"_fields": tuple(field_names), **given})
