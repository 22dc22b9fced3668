"""A command line whose options are the fields of nested dataclasses, such as --optimizer.lr."""

import argparse
import dataclasses

import _host
import transformers


def option(name, default, place, convert=None, **keywords):
    parser = argparse.ArgumentParser()
    keywords.update({"required": True} if default is dataclasses.MISSING else {"default": default})
    parser._specs.append((("--" + name,), {"dest": name, "type": convert, "nargs": "?", "const": True, **keywords}, place))
    return vars(parser.parse_args())[name]


def is_record(value):
    return _host.is_known(value) and not isinstance(value, type) and dataclasses.is_dataclass(value)


def build(kind, defaults=None, prefix="", choose=None):
    """Choose(kind, name, place) may give the subclass that the command line asks for, or None."""
    values = {}
    for name, annotation, place in _host.fields(kind):
        default = dataclasses.default_of(kind, name) if defaults is None else getattr(defaults, name)
        declared = None
        if choose is not None or default is dataclasses.MISSING:
            declared = next((each for each in _host.annotated(kind, name) if dataclasses.is_dataclass(each)), None)
        chosen = choose(declared, prefix + name, place) if choose is not None and declared is not None else None
        if chosen is not None:
            values[name] = build(chosen, None, f"{prefix}{name}.", choose)
        elif is_record(default):
            values[name] = build(type(default), default, f"{prefix}{name}.", choose)
        elif default is dataclasses.MISSING and declared is not None:
            values[name] = build(declared, None, f"{prefix}{name}.", choose)
        else:
            values[name] = option(prefix + name, default, place, transformers.converter(annotation))
    return kind(**values)
