import dataclasses
import sys

import _host
import _torch
import _typed_options


class Subcommands:
    def __init__(self, defaults, descriptions=None, *, calls=False, **options):
        self.defaults, self.calls, self.place = defaults, calls, _torch.here()


def folded(name):
    return name.replace("-", "").replace("_", "").lower()


class Parser(_typed_options.Parser):
    none = ("None",)

    def __init__(self, words):
        super().__init__(words)
        self.subcommands = [word for word in words if _host.is_known(word) and ":" in word] if _host.is_known(words) else []

    def choose(self, owner, name, path, place):
        """A field whose type is a union of dataclasses has a subcommand for each, such as optimizer:adam-w."""
        named = [word for word in self.subcommands if folded(word).startswith(folded(path) + ":")]
        if not named:
            return None
        for kind in _host.annotated(owner, name):
            if folded(named[0]) == folded(path + ":" + kind.__name__) and dataclasses.is_dataclass(kind):
                return kind
        return _host.unknown()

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
        if target.calls:
            return parse(parser, default, None)
        return parser.build(type(default), default) if _typed_options.is_record(default) else default
    if dataclasses.is_dataclass(target):
        return parser.build(target, default)
    if not callable(target):
        return _host.unknown()
    return target(**parser.arguments(target))
