import argparse
import dataclasses
import sys
from argparse import *

import _host
import _typed_options
import omegaconf

__exports_inner__ = True
ActionConfigFile = "config"


class Namespace(argparse.Namespace):
    def __getitem__(self, dotted):
        for name in dotted.split("."):
            self = getattr(self, name)
        return self

    def __setitem__(self, dotted, value):
        *path, last = dotted.split(".")
        for name in path:
            self = vars(self).setdefault(name, Namespace())
        setattr(self, last, value)

    def get(self, key, default=None):
        return vars(self).get(key, default) if "." not in key else _host.unknown()

    def keys(self):
        return vars(self).keys()

    def as_dict(self):
        return {key: value.as_dict() if omegaconf.is_a(value, Namespace) else value for key, value in vars(self).items()}


class Parser(_typed_options.Parser):
    none = ("null",)

    def __init__(self, words, file_flags, default_files=(), stored=None):
        """A file outweighs the options before it."""
        super().__init__(list(sys.argv[1:] if words is None else words))
        if not _host.is_known(stored) or stored is not None:
            self.stored = stored
        self.later_words, self.named = self.words, {}
        for path in default_files or ():
            omegaconf.merge_into(self.stored, _host.load(path))
        for index, word in enumerate(self.words):
            if _host.is_known(word) and word.partition("=")[0] in file_flags:
                self.read_file(word.partition("=")[2] or self.words[index + 1])
                self.later_words = self.words[index + 1 :]

    def read_file(self, path):
        self.named = _host.load(path)
        self.stored = omegaconf.merge_into(self.stored, self.named) if _host.is_known(self.named) and _host.is_known(self.stored) else _host.unknown()

    def section(self, subcommand):
        """What the files have stored for a subcommand."""
        stored = self.stored_at(subcommand)
        return None if _host.is_known(stored) and stored is dataclasses.MISSING else stored

    def words_for(self, name):
        is_named = _typed_options.Parser((), self.named).stored_at(name) is not dataclasses.MISSING
        return self.later_words if _host.shipped(is_named) else self.words

    def choose(self, owner, name, path, place):
        """What a class_path describes is not built."""
        stored = self.stored_at(path)
        return _host.unknown() if omegaconf.is_a(stored, dict) and "class_path" in stored else None


def as_bool(text):
    return text.lower() in ("true", "yes")


class ArgumentParser(argparse.ArgumentParser):
    def __init__(self, *args, default_config_files=None, **options):
        super().__init__()
        self._default_files, self._file_flags, self._groups = default_config_files, [], {}

    def add_argument(self, *names, **keywords):
        kind, key = keywords.get("type"), names[-1].lstrip("-")
        if omegaconf.is_a(keywords.get("action"), str) and keywords["action"] == ActionConfigFile:
            self._file_flags.extend(names)
        elif _host.is_known(kind) and dataclasses.is_dataclass(kind):
            self._groups[key] = (kind, ())
        elif kind is None or (_host.is_known(kind) and kind in (bool, int, float, str)):
            super().add_argument(*names, **{**keywords, "type": as_bool if kind is bool else kind})
        else:
            super().add_argument(*names, **{**keywords, "type": None, "reader": lambda text: _host.unknown()})

    def add_class_arguments(self, theclass, nested_key=None, *args, skip=(), **options):
        self._groups[nested_key] = (theclass, skip or ())

    add_function_arguments = add_class_arguments

    def link_arguments(self, *args, **options):
        self._is_understood = False

    add_subcommands = add_subclass_arguments = add_method_arguments = link_arguments

    def parse_args(self, args=None, *rest, **options):
        if not self._is_understood or None in self._groups:
            return _host.unknown()
        parser, parsed, specs = Parser(args, self._file_flags, self._default_files), Namespace(), []
        for names, keywords, place in self._specs:
            key = names[-1].lstrip("-").replace("-", "_") if names else ""
            stored = parser.stored_at(key)
            if names and (not _host.is_known(stored) or stored is not dataclasses.MISSING):
                parsed[key] = _host.parse_arguments([(names, {**keywords, "dest": key, "default": stored}, None)], parser.words_for(key))[0][key]
            else:
                specs.append((names, keywords, place))
        for key, value in _host.parse_arguments(specs, parser.words)[0].items():
            parsed[key] = value
        for key, (target, skip) in self._groups.items():
            is_record = dataclasses.is_dataclass(target)
            parsed[key] = Namespace(**(vars(parser.build(target, None, key + ".")) if is_record else parser.arguments(target, key + ".", skip)))
        return parsed

    def instantiate(self, cfg, *args, **options):
        built = _host.copy(cfg)
        for key, (target, _) in self._groups.items():
            if isinstance(target, type):
                built[key] = target(**vars(cfg[key]))
        return built

    instantiate_classes = instantiate


def split_at_subcommand(words, is_subcommand):
    """The words before it, its name or None, and the words after it."""
    for index, word in enumerate(words):
        if _host.is_known(word) and is_subcommand(word):
            return words[:index], word, words[index + 1 :]
    return words, None, []


def run_component(component, words, stored):
    if not _host.is_known(component):
        return _host.unknown()
    if isinstance(component, dict):
        own, name, rest = split_at_subcommand(words, lambda word: word in component)
        return _host.unknown() if name is None else run_component(component[name], rest, Parser(own, ("--config",), stored=stored).section(name))
    if not callable(component):
        return _host.unknown()
    parser = Parser(words, ("--config",), stored=stored)
    if dataclasses.is_dataclass(component):
        return parser.build(component)
    result = component(**parser.arguments(component))
    if isinstance(component, type):
        _, name, rest = split_at_subcommand(words, lambda word: _host.defines(result, word))
        if name is not None:
            method = getattr(result, name)
            return method(**Parser(rest, ("--config",), stored=parser.section(name)).arguments(method))
    return result


def auto_cli(components=None, args=None, *, default_config_files=None, **options):
    if _host.is_known(components) and isinstance(components, list):
        components = components[0] if len(components) == 1 else {each.__name__: each for each in components}
    return run_component(components, list(sys.argv[1:] if args is None else args), Parser((), (), default_config_files).stored)


CLI = auto_cli
