import sys

import _host
from click import _dispatch as dispatch
from fire import call as run


def Option(default=None, *args, **kwargs):
    return _host.unknown() if default is ... else default


Argument = Option


class Typer:
    def __init__(self, *args, name=None, **kwargs):
        self._name, self._commands, self._groups = name, {}, []

    def command(self, name=None, **kwargs):
        def register(function):
            self._commands[name or function.__name__.lower().replace("_", "-")] = function
            return function

        return register

    def add_typer(self, typer_instance, *, name=None, **kwargs):
        self._groups.append((name, typer_instance))

    def __call__(self, *args, **kwargs):
        _host.register_commands()
        self._invoke([_host.shipped(word) for word in sys.argv[1:]])

    def _choices(self):
        """A group without a name adds its own commands."""
        choices = dict(self._commands)
        for name, group in self._groups:
            if _host.is_known(group):
                choices.update({name or group._name: group} if name or group._name else group._choices())
        return choices

    def _invoke(self, words):
        """A lone command needs no name."""
        choices = {name: starter(choice) for name, choice in self._choices().items()}
        if len(choices) == 1 and not self._groups:
            return next(iter(choices.values()))(words)
        return dispatch(choices, words)


def starter(choice):
    return choice._invoke if _host.is_known(choice) and isinstance(choice, Typer) else lambda words: run(choice)
