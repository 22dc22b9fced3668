import sys

import _host
import _typed_options


class ChoiceRegistry:
    def __init_subclass__(cls, **kwargs):
        if not hasattr(cls, "_choice_registry"):
            cls._choice_registry = {}

    @classmethod
    def register_subclass(cls, name, choice_type=None):
        def register(subclass):
            cls._choice_registry[name] = subclass
            return subclass

        return register if choice_type is None else register(choice_type)

    @classmethod
    def get_choice_class(cls, name):
        return cls._choice_registry[name]

    @classmethod
    def get_choice_name(cls, subclass):
        return next((name for name, known in cls._choice_registry.items() if known is subclass), _host.unknown())


class Parser(_typed_options.Parser):
    none = ("null", "None")

    def choose(self, owner, name, path, place):
        for kind in _host.annotated(owner, name):
            if issubclass(kind, ChoiceRegistry):
                choice = _host.shipped(self.option(path + ".type", None, place))
                return None if choice is None else kind.get_choice_class(choice)
        return None


def parse(config_class, config_path=None, args=None, **options):
    parser = Parser(sys.argv[1:] if args is None else args)
    if not _host.is_known(config_class):
        return _host.unknown()
    path = _host.shipped(parser.option("config_path", config_path, None))
    if path is not None:
        parser.stored = _host.load(path if not _host.is_known(path) else str(path))
        if not _host.is_known(parser.stored):
            return _host.unknown()
    return parser.build(config_class)


def wrap(config_path=None, **options):
    def decorate(function):
        def main(*args, **kwargs):
            kind = _host.annotated(function, _host.parameters_of(function)[0][0])[0]
            return function(*args, **kwargs) if args else function(parse(kind, config_path), **kwargs)

        return main

    return decorate
