from fire import call as run


def Option(default=None, *args, **kwargs):
    return default


Argument = Option


class Typer:
    def __init__(self, *args, **kwargs):
        self.commands = []

    def command(self, *args, **kwargs):
        def register(function):
            self.commands.append(function)
            return function

        return register

    def __call__(self):
        for command in self.commands:
            run(command)
