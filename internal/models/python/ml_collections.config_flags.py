import sys

import _host
import _torch
from absl import flags
from ml_collections import ConfigDict

__exports_inner__ = True


def load(named):
    """Calls get_config of a file, with what follows a colon in its name."""
    named = _host.shipped(named)
    if named is None or not _host.is_known(named):
        return _host.unknown()
    path, _, argument = named.partition(":")
    ConfigDict._offers = True
    config = _host.import_file(path).get_config(*([argument] if argument else []))
    ConfigDict._offers = False
    return config


def override(config, name):
    """Applies the flags such as --config.optimizer.lr, each with the type that its field has."""
    for word in sys.argv[1:] if _host.is_known(config) else ():
        flag = word.partition("=")[0] if _host.is_known(word) else ""
        if flag.startswith((f"--{name}.", f"--no{name}.")):
            dotted = flag.partition(".")[2]
            *path, last = dotted.split(".")
            section = config
            for key in path:
                section = section[key]
            old = _host.shipped(section[last])
            convert = flags.as_bool if isinstance(old, bool) else type(old) if isinstance(old, (int, float, str)) else _host.literal
            section[last] = flags.read(flags.specs(f"{name}.{dotted}", old, convert, None))
    return config


def DEFINE_config_file(name, default=None, *args, **options):
    specs = flags.specs(name, default, None, _torch.here())
    return flags.declare(name, lambda: override(load(flags.read(specs)), name))


def DEFINE_config_dict(name, config, *args, **options):
    return flags.declare(name, lambda: override(config, name))
