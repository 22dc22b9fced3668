import argparse

import _host


def parser_for(function):
    """Declares each of a function's parameters as an option."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name, has_default, default, _, place in _host.parameters_of(function):
        options = {"default": default} if has_default else {"required": True}
        parser._specs.append((("--" + name,), {"type": _host.literal, "nargs": "?", "const": True, **options}, place))
    return parser


def Fire(component=None, *args, **kwargs):
    if _host.is_known(component) and callable(component):
        return component(**vars(parser_for(component).parse_args()))
