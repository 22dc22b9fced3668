import argparse
from argparse import *

import _host


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, *args, default_config_files=(), args_for_setting_config_path=(), **kwargs):
        known = ("parents", "fromfile_prefix_chars", "argument_default", "allow_abbrev", "prefix_chars")
        super().__init__(*args, **{name: value for name, value in kwargs.items() if name in known})
        self._default_files = list(default_config_files)
        if args_for_setting_config_path:
            self.add_argument(*args_for_setting_config_path, dest="config_file", is_config_file=True)

    def add_argument(self, *names, is_config_file_arg=False, env_var=None, **keywords):
        if is_config_file_arg:
            keywords["is_config_file"] = True
        super().add_argument(*names, **keywords)

    add = add_arg = add_argument

    def _option_files(self, words):
        specs = [spec for spec in self._specs if spec[1].get("is_config_file")]
        named = _host.parse_arguments(specs, words, exact=True)[0].values()
        return [*self._default_files, *[path for path in named if _host.shipped(path) is not None]]

    parse = argparse.ArgumentParser.parse_args


ArgParser = Parser = ArgumentParser
PARSERS = {}


def get_argument_parser(name="default", **kwargs):
    if name not in PARSERS:
        PARSERS[name] = ArgumentParser(**kwargs)
    return PARSERS[name]


getArgumentParser = get_arg_parser = getArgParser = get_parser = getParser = get_argument_parser
