import sys

import _host
import _torch

READERS = {}


class FlagValues:
    def __getattr__(self, name):
        """A flag is read when it is first needed. One of a module that has not run yet is unknown."""
        if name not in READERS:
            return _host.unknown()
        setattr(self, name, READERS[name]())
        return getattr(self, name)

    def __call__(self, argv, *args, **options):
        return argv


FLAGS = FlagValues()


class FlagHolder:
    def __init__(self, name):
        self.name = name

    @property
    def value(self):
        return getattr(FLAGS, self.name)


def as_bool(text):
    return text.lower() in ("true", "t", "1")


def specs(name, default, convert, place, **keywords):
    keywords = {"dest": name, "default": default, "type": convert, **keywords}
    if convert is not as_bool:
        return [(("--" + name,), keywords, place)]
    return [(("--" + name,), {"nargs": "?", "const": True, **keywords}, place), (("--no" + name,), {"dest": name, "action": "store_false"}, place)]


def read(declared):
    return _host.parse_arguments(declared, sys.argv[1:])[0][declared[0][1]["dest"]]


def declare(name, reader):
    READERS[name] = reader
    return FlagHolder(name)


def definer(convert):
    def define(name, default=None, *args, required=False, **options):
        declared = specs(name, default, convert, _torch.here(), required=required)
        return declare(name, lambda: read(declared))

    return define


def DEFINE_multi_string(name, default=None, *args, **options):
    declared = specs(name, None, None, None, action="append")
    return declare(name, lambda: read(declared) or ([default] if isinstance(default, str) else default))


DEFINE_bool = DEFINE_boolean = definer(as_bool)
DEFINE_integer = definer(int)
DEFINE_float = definer(float)
DEFINE_string = DEFINE_enum = definer(None)
DEFINE_list = definer(lambda text: text.split(",") if text else [])
