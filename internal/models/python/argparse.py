import sys

import _host
import _torch

OPTIONAL = "?"
ZERO_OR_MORE = "*"
ONE_OR_MORE = "+"
REMAINDER = "..."
SUPPRESS = "==SUPPRESS=="


class Namespace:
    def __init__(self, **kwargs):
        self.__dict__.update(kwargs)

    def __contains__(self, key):
        return key in self.__dict__


class HelpFormatter:
    pass


class Action:
    pass


class BooleanOptionalAction(Action):
    pass


class Subcommands:
    def __init__(self, dest):
        self.dest, self.choices = dest, {}

    def add_parser(self, name, aliases=(), **kwargs):
        parser = ArgumentParser(**kwargs)
        for each in (name, *aliases):
            self.choices[each] = parser
        return parser

    def parse(self, words, values, is_strict):
        """Adds the chosen parser's values, and gives the words that it leaves. If none is named, it may be any."""
        name = _host.shipped(words[0]) if words else None
        if name is None or not _host.is_known(name) or name not in self.choices:
            name, words = _host.truthy(), []
        if self.dest is not None:
            values[self.dest] = name
        rest = []
        for each, parser in self.choices.items():
            if name == each:
                parser._is_strict = is_strict
                parsed, rest = parser.parse_known_args(words[1:])
                values.update(vars(parsed))
        return rest


class ArgumentParser:
    _subcommands = _default = _file_prefixes = None
    _abbreviates = _is_understood = True
    _is_strict = False

    def __init__(
        self,
        prog=None,
        usage=None,
        description=None,
        epilog=None,
        parents=[],
        formatter_class=HelpFormatter,
        prefix_chars="-",
        fromfile_prefix_chars=None,
        argument_default=None,
        conflict_handler="error",
        add_help=True,
        allow_abbrev=True,
        exit_on_error=True,
    ):
        self._specs = []
        self._default, self._file_prefixes = _host.shipped(argument_default), fromfile_prefix_chars
        self._abbreviates, self._is_understood = allow_abbrev, _host.shipped(prefix_chars == "-")
        for parent in parents:
            self._specs.extend(parent._specs)
            if _host.is_known(parent) and parent._subcommands is not None:
                self._subcommands = parent._subcommands

    def add_argument(self, *args, **kwargs):
        self._specs.append((args, kwargs, _torch.here()))

    add = add_argument

    def add_argument_group(self, *args, **kwargs):
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, **kwargs):
        self._subcommands = Subcommands(kwargs.get("dest"))
        self._specs.append(((" subcommand",), {"nargs": "A..."}, None))
        return self._subcommands

    def set_defaults(self, **kwargs):
        self._specs.append((None, kwargs, None))

    def _option_files(self, words):
        return ()

    def error(self, message):
        pass

    def parse_known_args(self, args=None, namespace=None):
        if not self._is_understood or (namespace is not None and not _host.is_known(namespace)):
            return _host.unknown(), _host.unknown()
        words = sys.argv[1:] if args is None else args
        values, rest = _host.parse_arguments(
            self._specs,
            words,
            files=self._option_files(words),
            namespace=namespace,
            default=self._default,
            abbreviates=self._abbreviates,
            exact=not self._is_strict,
            file_prefixes=self._file_prefixes,
        )
        _host.note_parsed()
        if self._subcommands is not None:
            rest = rest + self._subcommands.parse(values.pop(" subcommand"), values, self._is_strict)
        if namespace is None:
            namespace = Namespace()
        vars(namespace).update(values)
        return namespace, rest

    def parse_args(self, args=None, namespace=None):
        self._is_strict = True
        parsed = self.parse_known_args(args, namespace)[0]
        self._is_strict = False
        return parsed

    parse_intermixed_args, parse_known_intermixed_args = parse_args, parse_known_args
