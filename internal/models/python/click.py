import argparse

import _host
import _torch
import transformers

INT = int
FLOAT = float


def declare(function, names, options):
    function.options = [*getattr(function, "options", ()), (names, options, _torch.here())]
    return function


def option(*names, is_flag=False, type=None, default=None, required=False, **ignored):
    options = {"required": required, "default": default}
    if type is bool or isinstance(default, bool):
        options["type"] = transformers.as_bool
    elif type in (int, float) or isinstance(default, (int, float)):
        options["type"] = _host.literal
    if "/--no" in names[0]:
        options.update(action="BooleanOptionalAction", default=bool(default))
    elif is_flag or "/" in names[0]:
        options.update(action="store_true", default=bool(default))
    names = [name.split("/")[0] for name in names]
    return lambda function: declare(function, names, options)


def argument(name, **ignored):
    return lambda function: declare(function, (name,), {})


def pass_context(function):
    def with_context(**kwargs):
        return function(_host.unknown(), **kwargs)

    with_context.options = getattr(function, "options", ())
    return with_context


def command(*args, **kwargs):
    def decorate(function):
        def run(*args, **kwargs):
            parser = argparse.ArgumentParser(allow_abbrev=False)
            parser._specs.extend(getattr(function, "options", ()))
            return function(**vars(parser.parse_args()))

        return run

    return decorate
