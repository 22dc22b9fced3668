import functools

import _host
from omegaconf import DictConfig

__exports_inner__ = True


def main(config_path=".", config_name=None, **options):
    if config_name is None and config_path.endswith(".yaml"):
        config_path, _, config_name = config_path.rpartition("/")

    def decorate(function):
        return lambda config=None: function(
            _host.compose(config_path, config_name, DictConfig) if config is None else config
        )

    return decorate


def locate(dotted):
    if not _host.is_known(dotted):
        return dotted
    module, _, name = dotted.rpartition(".")
    return getattr(_host.import_module(module), name)


get_class = get_method = locate


def has_target(config):
    return _host.is_known(config) and isinstance(config, dict) and "_target_" in config


def instantiate(config, *args, **overrides):
    if not has_target(config):
        return config if _host.is_known(config) else _host.unknown()
    options = {**config, **overrides}
    target, is_partial = locate(_host.shipped(options.pop("_target_"))), options.pop("_partial_", False)
    options.pop("_convert_", None)
    if _host.shipped(options.pop("_recursive_", True)):
        options = {key: instantiate(value) if has_target(value) else value for key, value in options.items()}
    return functools.partial(target, *args, **options) if _host.shipped(is_partial) else target(*args, **options)


call = instantiate
