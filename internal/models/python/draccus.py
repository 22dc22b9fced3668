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


def choose(declared, name, place):
    if not issubclass(declared, ChoiceRegistry):
        return None
    choice = _host.shipped(_typed_options.option(name + ".type", None, place))
    return None if choice is None else declared.get_choice_class(choice)


def parse(config_class, config_path=None, args=None, **options):
    # A file's values take the place of the defaults.
    if not _host.is_known(config_class) or _host.shipped(config_path) is not None:
        return _host.unknown()
    return _typed_options.build(config_class, choose=choose)


def wrap(config_path=None, **options):
    def decorate(function):
        def main(*args, **kwargs):
            kind = _host.annotated(function, _host.parameters_of(function)[0][0])[0]
            return function(*args, **kwargs) if args else function(parse(kind, config_path), **kwargs)

        return main

    return decorate
