import argparse
import sys

import _host


def parameters_of(function):
    """Looks through the decorators that pass all arguments on."""
    parameters = _host.parameters_of(function)
    wrapped = getattr(function, "__wrapped__", None)
    return parameters_of(wrapped) if not parameters and _host.is_known(wrapped) and wrapped is not None else parameters


def flag(name, place, **options):
    return ("--" + name,), {"type": _host.literal, "nargs": "?", "const": True, **options}, place


def call(function, takes_positionals=False):
    """Each parameter is an option. The words without a flag go to the parameters that no flag names, in order."""
    if not _host.is_known(function) or not callable(function):
        return None
    parameters, parser = parameters_of(function), argparse.ArgumentParser(allow_abbrev=False)
    for name, has_default, default, _, place in parameters:
        parser._specs.append(flag(name, place, default=default) if has_default else flag(name, place, required=True))
    if takes_positionals:
        flags = [flag(each[0], None, default=argparse.SUPPRESS) for each in parameters]
        named = _host.parse_arguments(flags, sys.argv[1:], default=None)[0]
        for name, _, _, _, place in parameters:
            if name not in named:
                parser._specs.append(((name,), {"type": _host.literal, "nargs": "?"}, place))
    return function(**vars(parser.parse_args()))


def Fire(component=None, *args, **kwargs):
    # After a class, such a word names a method.
    return call(component, _host.is_known(component) and not isinstance(component, type))
