import dataclasses
import sys

import _host
import _torch
import _typed_options


class Subcommands:
    def __init__(self, defaults, descriptions=None, **options):
        self.defaults, self.place = defaults, _torch.here()


class Parser(_typed_options.Parser):
    none = ("None",)

    def specs(self, name, annotation, keywords, place):
        if annotation != "bool":
            return [(("--" + name,), keywords, place)]
        # A marker may turn the pair of flags into one that takes a value.
        prefix, dot, last = name.rpartition(".")
        negative = ((f"--{prefix}{dot}no-{last}",), {"dest": name, "action": "store_false"}, place)
        return [(("--" + name,), {"nargs": "?", "const": True, **keywords}, place), negative]


def cli(f, *, args=None, default=None, return_unknown_args=False, **options):
    if not _host.is_known(f) or not _host.is_known(default):
        return _host.unknown()
    parsed = parse(Parser(sys.argv[1:] if args is None else args), f, default)
    return (parsed, _host.unknown()) if return_unknown_args else parsed


def parse(parser, target, default):
    if isinstance(target, Subcommands):
        spec = (("subcommand",), {"nargs": "?", "default": next(iter(target.defaults))}, target.place)
        default = _host.shipped(target.defaults[_host.parse_arguments([spec], parser.words)[0]["subcommand"]])
        return parser.build(type(default), default) if _typed_options.is_record(default) else default
    if dataclasses.is_dataclass(target):
        return parser.build(target, default)
    if not callable(target):
        return _host.unknown()
    values = {}
    for name, has_default, default, annotation, place in _host.parameters_of(target):
        owner = target.__init__ if isinstance(target, type) else target
        values[name] = parser.value(owner, name, annotation, default if has_default else dataclasses.MISSING, place, "")
    return target(**values)
