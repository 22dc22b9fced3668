import collections
from collections.abc import *

import _host

TYPE_CHECKING = False
List = list
Tuple = tuple
Dict = dict
TypedDict = dict


class Generic:
    pass


class Protocol:
    pass


class NamedTuple(collections.Record):
    def __init_subclass__(cls):
        cls._fields = tuple(name for name, _, _ in _host.fields(cls))


def cast(kind, value):
    return value
