import contextlib
import functools
from typing import ClassVar

import _host

__exports_inner__ = True
REQUIRED = object()


class Config:
    # For a configurable's last name, its bindings as (scope, selector, parameter): value.
    bindings: ClassVar = {}
    macros: ClassVar = {}
    configurables: ClassVar = {}
    # Names that several modules define. Which of them a binding's module means is not known.
    twins: ClassVar = set()
    scope = ""
    # Whether some statements could not be read, so that any default may have been replaced.
    is_partial = False


def bind_parameter(binding_key, value):
    scope, _, dotted = binding_key.rpartition("/")
    selector, _, parameter = dotted.rpartition(".")
    if selector:
        Config.bindings.setdefault(selector.rpartition(".")[2], {})[scope, selector, parameter] = value
    else:
        Config.macros[binding_key] = value


def query_parameter(binding_key):
    if binding_key.startswith("%"):
        return Config.macros.get(binding_key[1:], _host.unknown())
    scope, _, dotted = binding_key.rpartition("/")
    selector, _, parameter = dotted.rpartition(".")
    return Config.bindings.get(selector.rpartition(".")[2], {}).get((scope, selector, parameter), _host.unknown())


def constant(name, value):
    Config.macros[name] = Config.macros[name.rpartition(".")[2]] = value


def obey(statements):
    if statements is None:
        Config.is_partial = True
        return
    for key, value in statements:
        if key == "include":
            parse_config_file(value)
        elif key != "import":
            bind_parameter(key, value)


def parse_config_file(config_file, *args, **options):
    obey(_host.bindings(config_file, True))


def parse_config(bindings, *args, **options):
    if not _host.is_known(bindings):
        return obey(None)
    for text in bindings if isinstance(bindings, (list, tuple)) else [bindings]:
        obey(_host.bindings(text, False))


def parse_config_files_and_bindings(config_files, bindings, *args, **options):
    config_files, bindings = _host.shipped(config_files), _host.shipped(bindings)
    if not _host.is_known(config_files):
        return obey(None)
    for file in config_files or ():
        parse_config_file(file)
    if bindings is not None:
        parse_config(bindings)


def clear_config(*args, **options):
    Config.bindings, Config.is_partial = {}, False


@contextlib.contextmanager
def config_scope(name_or_scope):
    outer = Config.scope
    Config.scope = (outer + "/" + name_or_scope).strip("/") if name_or_scope else ""
    yield
    Config.scope = outer


def evaluated(value):
    """A bound value, with its macros and references put in."""
    plain = _host.shipped(value)
    if not _host.is_known(plain):
        return value
    if isinstance(plain, list):
        return [evaluated(item) for item in plain]
    if not isinstance(plain, str) or not plain.startswith(("%", "@")):
        return value
    if plain.startswith("%"):
        return evaluated(Config.macros[plain[1:]]) if plain[1:] in Config.macros else _host.unknown()
    scope, _, selector = plain[1:].removesuffix("()").rpartition("/")
    target = in_scope(scope, get_configurable(selector)) if scope else get_configurable(selector)
    return target() if plain.endswith("()") else target


def get_configurable(fn_or_cls_or_selector):
    if not isinstance(fn_or_cls_or_selector, str):
        return Config.configurables.get(fn_or_cls_or_selector.__name__, _host.unknown())
    name = fn_or_cls_or_selector.rpartition(".")[2]
    if name not in Config.configurables:
        _host.find_definition(name)
    return Config.configurables.get(name, _host.unknown())


def in_scope(scope, target):
    def call(*args, **kwargs):
        with config_scope(None), config_scope(scope):
            return target(*args, **kwargs)

    return call


def bound_values(name):
    """The bindings of a name, which has its module only if the decorator gave one. Those of an inner scope outweigh those of an outer one."""
    values, depths = {}, {}
    for (scope, selector, parameter), value in Config.bindings.get(name.rpartition(".")[2], {}).items():
        is_meant = "." not in name or ("." + name).endswith("." + selector)
        is_in_scope = not scope or (Config.scope + "/").startswith(scope + "/")
        if is_meant and is_in_scope and len(scope) >= depths.get(parameter, 0):
            values[parameter], depths[parameter] = _host.unknown() if name in Config.twins else value, len(scope)
    return values


def with_bindings(function, name):
    """The function, with bound values for the parameters that a call leaves out."""

    def call(*args, **kwargs):
        parameters, values = [each[0] for each in _host.parameters_of(function)], bound_values(name)
        if Config.is_partial:
            values = {**{parameter: _host.unknown() for parameter in parameters}, **values}
        args = list(args)
        for position, parameter in enumerate(parameters[: len(args)]):
            value = values.pop(parameter, None)
            if _host.is_known(args[position]) and args[position] is REQUIRED:
                args[position] = evaluated(value)
        for parameter, value in values.items():
            if parameter not in kwargs or (_host.is_known(kwargs[parameter]) and kwargs[parameter] is REQUIRED):
                kwargs[parameter] = evaluated(value)
        return function(*args, **kwargs)

    return functools.update_wrapper(call, function)


def full_name(target, name, module):
    name = name or target.__name__
    name = name if "." in name or module is None else module + "." + name
    if name in Config.configurables:
        Config.twins.add(name)
    return name


def external_configurable(fn_or_cls, name=None, module=None, *args, **options):
    if not _host.is_known(fn_or_cls):
        return fn_or_cls
    name = full_name(fn_or_cls, name, module)
    Config.configurables[name.rpartition(".")[2]] = wrapped = with_bindings(fn_or_cls, name)
    return wrapped


def decorator(apply):
    def decorate(name_or_fn=None, module=None, *args, **options):
        if name_or_fn is None or isinstance(name_or_fn, str):
            return lambda target: apply(target, name_or_fn, module)
        return apply(name_or_fn, None, module)

    return decorate


@decorator
def configurable(target, name, module):
    if not isinstance(target, type):
        return external_configurable(target, name, module)
    name = full_name(target, name, module)
    Config.configurables[name.rpartition(".")[2]], target.__init__ = target, with_bindings(target.__init__, name)
    return target


@decorator
def register(target, name, module):
    external_configurable(target, name, module)
    return target
