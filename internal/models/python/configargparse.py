import argparse
from argparse import *

import _host


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, *args, default_config_files=(), **kwargs):
        super().__init__(*args, **kwargs)
        self._files = list(default_config_files)
        self._file_specs = []

    def add_argument(self, *names, is_config_file=False, is_config_file_arg=False, **keywords):
        super().add_argument(*names, **keywords)
        if is_config_file or is_config_file_arg:
            self._file_specs.append(self._specs[-1])

    add = add_argument

    def parse_known_args(self, args=None, namespace=None):
        named, _ = _host.parse_arguments(self._file_specs, args)
        for path in [*self._files, *named.values()]:
            loaded = None if _host.shipped(path) is None else _host.load(path)
            if _host.is_known(loaded) and isinstance(loaded, dict):
                self.set_defaults(**{key.replace("-", "_"): value for key, value in loaded.items()})
        return super().parse_known_args(args, namespace)


ArgParser = ArgumentParser
