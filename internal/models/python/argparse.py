import _host
import _torch

REMAINDER = "..."
SUPPRESS = None


class Namespace:
    def __init__(self, **values):
        self.__dict__.update(values)

    def __contains__(self, name):
        return name in self.__dict__


class Action:
    pass


class BooleanOptionalAction(Action):
    pass


class ArgumentParser:
    def __init__(self, *args, parents=(), **kwargs):
        self._specs = []
        self._defaults = {}
        for parent in parents:
            self._specs.extend(parent._specs)
            self._defaults.update(parent._defaults)

    def add_argument(self, *names, **keywords):
        self._specs.append((names, keywords, _torch.here()))

    add = add_argument

    def add_argument_group(self, *args, **kwargs):
        return self

    add_mutually_exclusive_group = add_parser = add_argument_group

    def add_subparsers(self, dest=None, **kwargs):
        if dest is not None:
            self._defaults[dest] = _host.unknown()
        return self

    def set_defaults(self, **defaults):
        self._defaults.update(defaults)

    def error(self, message):
        pass

    def parse_known_args(self, args=None, namespace=None):
        values, rest = _host.parse_arguments(self._specs, self._defaults, args)
        if namespace is None:
            namespace = Namespace()
        vars(namespace).update(self._defaults)
        vars(namespace).update(values)
        return namespace, rest

    def parse_args(self, args=None, namespace=None):
        return self.parse_known_args(args, namespace)[0]
