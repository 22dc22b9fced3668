import argparse
import sys

import _host
import _torch

INT = int
FLOAT = float
BOOL = bool
STRING = str


class Choice:
    def __new__(cls, choices, case_sensitive=True):
        return object.__new__(cls) if case_sensitive else _host.unknown()

    def __init__(self, choices, case_sensitive=True):
        self.choices = choices


def IntRange(min=None, max=None, min_open=False, max_open=False, clamp=False):
    return _host.unknown() if clamp else int


def FloatRange(min=None, max=None, min_open=False, max_open=False, clamp=False):
    return _host.unknown() if clamp else float


def Path(*args, resolve_path=False, path_type=None, **checks):
    return _host.unknown() if resolve_path or path_type else str


def as_bool(text):
    return text.lower() in ("true", "t", "yes", "y", "on", "1")


def declare(function, names, options):
    function.options = [*getattr(function, "options", ()), (names, options, _torch.here())]
    return function


def option(*names, is_flag=False, type=None, default=None, required=False, **ignored):
    options = {"required": required, "default": default}
    if not _host.is_known(type):
        options["reader"] = lambda text: _host.unknown()
    elif isinstance(type, Choice):
        options["choices"] = type.choices
    elif type is bool or isinstance(default, bool):
        options["type"] = as_bool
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

    with_context.options, with_context.__wrapped__ = getattr(function, "options", ()), function
    return with_context


class Command:
    def __init__(self, function, name=None):
        self.callback = function
        self.name = name or getattr(function, "__wrapped__", function).__name__.lower().replace("_", "-")

    def __call__(self, args=None, *rest, **kwargs):
        return self.invoke(sys.argv[1:] if args is None else args)

    main = __call__

    def invoke(self, words):
        parser = argparse.ArgumentParser(allow_abbrev=False)
        parser._specs.extend(getattr(self.callback, "options", ()))
        return self.callback(**vars(parser.parse_args(words)))


class Group(Command):
    def __init__(self, function, name=None):
        Command.__init__(self, function, name)
        self.commands = {}

    def add_command(self, cmd, name=None):
        self.commands[name or cmd.name] = cmd
        return cmd

    def command(self, name=None, *args, **kwargs):
        return decorator(Command, name, self.add_command)

    def group(self, name=None, *args, **kwargs):
        return decorator(Group, name, self.add_command)

    def invoke(self, words):
        _host.register_commands()
        words = [_host.shipped(word) for word in words]
        Command.invoke(self, words[: position_of(self.commands, words) or 0])
        return _dispatch({name: command.invoke for name, command in self.commands.items()}, words)


def position_of(commands, words):
    named = [index for index, word in enumerate(words) if _host.is_known(word) and word in commands]
    return named[0] if named else None


def _dispatch(commands, words):
    """If no word names a command, it may be any. It runs outside the search, or it would count as a pass of that loop."""
    at = position_of(commands, words)
    if at is not None:
        return commands[words[at]](words[at + 1 :])
    name, chosen = _host.truthy(), None
    for each, command in commands.items():
        if name == each:
            chosen = command
    return None if chosen is None else chosen([])


def decorator(kind, name, register=lambda made: made):
    return register(kind(name)) if callable(name) else lambda function: register(kind(function, name))


def command(name=None, *args, **kwargs):
    return decorator(Command, name)


def group(name=None, *args, **kwargs):
    return decorator(Group, name)
