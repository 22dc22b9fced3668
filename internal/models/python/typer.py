from fire import Fire as run


def Option(default=None, *args, **kwargs):
    return default


Argument = Option


class Typer:
    def __init__(self, *args, **kwargs):
        self.commands = []

    def command(self, *args, **kwargs):
        return lambda function: self.commands.append(function)

    def __call__(self):
        for command in self.commands:
            run(command)
