import functools
import sys
from typing import ClassVar

import _host
import _torch
import omegaconf
from _known import is_a
from omegaconf import DictConfig

__exports_inner__ = True


class ConfigStore:
    stored: ClassVar = {}

    @staticmethod
    def instance():
        return ConfigStore()

    def store(self, name, node, group=None, package=None, provider=None):
        self.stored[name if group is None else group + "/" + name] = (omegaconf.unresolved_copy(node), package)


def main(config_path=".", config_name=None, **options):
    if config_name is None and config_path is not None and config_path.endswith(".yaml"):
        config_path, _, config_name = config_path.rpartition("/")

    def decorate(function):
        def run(cfg_passthrough=None):
            if cfg_passthrough is not None:
                return function(cfg_passthrough)
            return function(_host.compose(config_path, config_name, DictConfig, sys.argv[1:], ConfigStore.stored, at=place))

        place = _torch.here()
        return run

    return decorate


class initialize:
    """It works as a call, and as a context manager."""

    folder = place = None

    def __init__(self, config_path=".", *args, config_dir=None, **options):
        initialize.folder, initialize.place = config_path if config_dir is None else config_dir, _torch.here()

    def __enter__(self):
        pass

    def __exit__(self, *error):
        pass


initialize_config_dir = initialize


def compose(config_name=None, overrides=(), **options):
    if initialize.folder is None or not _host.is_known(initialize.folder) or not _host.is_known(overrides):
        return _host.unknown()
    return _host.compose(initialize.folder, config_name, DictConfig, overrides or [], ConfigStore.stored, at=initialize.place)


def locate(dotted):
    if not _host.is_known(dotted):
        return dotted
    module, _, name = dotted.rpartition(".")
    return getattr(_host.import_module(module), name)


get_class = get_method = locate


def has_target(config):
    return _host.is_known(config) and isinstance(config, dict) and "_target_" in config


def instantiate_inner(value):
    """Builds the targets in a value, at any depth. What holds none is given back as it is."""
    if has_target(value):
        return instantiate(value)
    if not holds_target(value):
        return value
    if isinstance(value, list):
        return [instantiate_inner(item) for item in value]
    return DictConfig({key: instantiate_inner(item) for key, item in value.items()})


def holds_target(value):
    if is_a(value, DictConfig):
        return "_target_" in value or any(holds_target(item) for item in value.values())
    return is_a(value, list) and any(holds_target(item) for item in value)


def instantiate(config, *args, **overrides):
    if not has_target(config):
        return instantiate_inner(config) if _host.is_known(config) else _host.unknown()
    options = {**config, **overrides}
    target, is_partial = locate(_host.shipped(options.pop("_target_"))), options.pop("_partial_", False)
    options.pop("_convert_", None)
    stored_args = options.pop("_args_", ())
    args = args or stored_args
    if _host.shipped(options.pop("_recursive_", True)):
        options = {key: instantiate_inner(value) for key, value in options.items()}
        args = [instantiate_inner(value) for value in args]
    return functools.partial(target, *args, **options) if _host.shipped(is_partial) else target(*args, **options)


call = instantiate
