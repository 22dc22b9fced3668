import argparse

import _torch
import transformers


class FlagValues:
    def __getattr__(self, name):
        if name not in PARSED:
            PARSED.update(vars(PARSER.parse_args()))
        return PARSED[name]


PARSER = argparse.ArgumentParser(allow_abbrev=False)
PARSED = {}
FLAGS = FlagValues()


def definer(convert):
    def define(name, default=None, *args, **kwargs):
        PARSER.add_argument("--" + name, default=default, type=convert, nargs="?", const=True)

    return define


DEFINE_bool = DEFINE_boolean = definer(transformers.as_bool)
DEFINE_integer = definer(int)
DEFINE_float = definer(float)
DEFINE_string = DEFINE_enum = DEFINE_list = definer(None)
