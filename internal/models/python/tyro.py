import argparse
import dataclasses

import _host
import _torch
import _typed_options
import fire


class Subcommands:
    def __init__(self, defaults, descriptions=None, **options):
        self.defaults, self.place = defaults, _torch.here()


def cli(target, default=None, **options):
    if not _host.is_known(target):
        return _host.unknown()
    if isinstance(target, Subcommands):
        parser = argparse.ArgumentParser()
        parser._specs.append((("subcommand",), {"nargs": "?", "default": next(iter(target.defaults))}, target.place))
        default = _host.shipped(target.defaults[parser.parse_args().subcommand])
        return _typed_options.build(type(default), default) if _typed_options.is_record(default) else default
    if dataclasses.is_dataclass(target):
        return _typed_options.build(target, default)
    return fire.Fire(target)
