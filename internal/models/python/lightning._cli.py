"""LightningCLI: a Trainer, a module and its data, from configuration files and the command line."""

import argparse
import functools
import sys

import _host
import lightning
import torch
from _known import is_a
from lightning._trainer import listed

SUBCOMMANDS = ("fit", "validate", "test", "predict")


class Section(dict):
    """A mapping of the configuration. What no file sets may have a default that is not known here."""

    def __getattr__(self, name):
        return self.at(name)

    def at(self, dotted):
        for key in dotted.split("."):
            self = self[key] if is_a(self, dict) and key in self else _host.unknown()
        return self

    def put(self, dotted, value):
        key, _, rest = dotted.partition(".")
        old = self.get(key)
        if rest:
            if not is_a(old, Section):
                self[key] = Section(class_path=old) if is_a(old, str) else Section()
            self[key].put(rest, value)
        elif is_a(old, Section) and is_a(value, Section) and _host.shipped(value.get("class_path", old.get("class_path"))) == _host.shipped(old.get("class_path")):
            old.merge(value)
        else:
            self[key] = value

    def merge(self, other):
        for key, value in other.items():
            self.put(key, read_file(value))


def read_file(value):
    """The value, or the file that it names."""
    name = _host.shipped(value)
    return _host.load(name, Section, True) if is_a(name, str) and name.endswith((".yaml", ".yml")) and ":" not in name else value


def locate(name):
    module, _, name = name.rpartition(".")
    if module:
        return getattr(_host.import_module(module), name)
    return _host.find_definition(name) or getattr(lightning, name)


def instantiate(value, default=None):
    """Builds what a part of the configuration describes: an object of its class_path, or of the default class."""
    if is_a(value, list):
        return [instantiate(item) for item in value]
    if not is_a(value, Section) or (default is None and "class_path" not in value):
        return value
    options = {key: item for key, item in value.items() if key not in ("class_path", "init_args", "dict_kwargs")}
    options = {**(value.get("init_args") or {}), **(value.get("dict_kwargs") or {}), **options}
    options = {key: instantiate(item) for key, item in options.items()}
    name = _host.shipped(value.get("class_path"))
    if not _host.is_known(name):
        return _host.unknown()
    kind = default if name is None else locate(name)
    # An optimizer or a scheduler is passed as a function of what it still lacks.
    return functools.partial(kind, **options) if name is not None and name.startswith("torch.optim.") else kind(**options)


class LightningArgumentParser:
    def __init__(self):
        self.defaults, self.links, self.classes = Section(), [], {}

    def set_defaults(self, *mappings, **values):
        for mapping in (*mappings, values):
            self.defaults.merge(mapping)

    def add_argument(self, name, *args, default=None, **options):
        self.defaults.put(name.lstrip("-"), False if options.get("action") == "store_true" else default)

    def link_arguments(self, source, target, compute_fn=None, apply_on="parse"):
        self.links.append((source, target, compute_fn, apply_on))

    def add_lightning_class_args(self, lightning_class, nested_key, *args, **options):
        self.classes[nested_key] = lightning_class


class LightningCLI:
    def __init__(self, model_class=None, datamodule_class=None, *rest, trainer_class=None, trainer_defaults=None, args=None, run=True, **options):
        self.model_class, self.datamodule_class = model_class, datamodule_class
        self.trainer_class, self.trainer_defaults = trainer_class or lightning.Trainer, trainer_defaults or {}
        self.parser = LightningArgumentParser()
        self.add_arguments_to_parser(self.parser)
        words = [] if is_a(args, dict) else [_host.shipped(word) for word in (sys.argv[1:] if args is None else args)]
        self.subcommand = ([word for word in words if is_a(word, str) and word in SUBCOMMANDS] or ["fit"])[0] if run else None
        self._own = self._read(words, args if is_a(args, dict) else {}, options.get("parser_kwargs"))
        self.config = Section({self.subcommand: self._own, "subcommand": self.subcommand}) if run else self._own
        self.before_instantiate_classes()
        self.instantiate_classes()
        self.after_instantiate_classes()
        if run:
            self._run_subcommand(self.subcommand)

    def _nothing(self, *args):
        pass

    add_arguments_to_parser = before_instantiate_classes = after_instantiate_classes = _nothing

    def _read(self, words, given, parser_kwargs):
        config, files = self.parser.defaults, []
        if is_a(parser_kwargs, dict):
            files = listed(parser_kwargs.get(self.subcommand, parser_kwargs).get("default_config_files"))
        changes = [("config", str(file)) for file in files] + list(options_in(words))
        if not given and not [key for key, _ in changes if key in ("config", "model")]:
            changes = [("config", open_config()), *changes]
        for key, value in changes:
            if key != "config":
                config.put(key, read_file(value))
            elif is_a(loaded := _host.load(value, Section, True), Section):
                config.merge(loaded.get(self.subcommand, loaded))
            else:
                config.put("trainer.devices", _host.unknown())
        config.merge(given)
        return config

    def _link(self, when, value_of):
        for source, target, compute, apply_on in self.parser.links:
            if apply_on == when:
                values = [value_of(name) for name in ([source] if isinstance(source, str) else source)]
                self._own.put(target, values[0] if compute is None else compute(*values))

    def _build(self, key, default):
        section = self._own.get(key)
        if is_a(section, str):
            section = Section(class_path=section)
        if section is None and default is None:
            return None
        return instantiate(Section() if section is None else section, default)

    def instantiate_classes(self):
        self._link("parse", self._own.at)
        built = Section()
        data_leads = any(when == "instantiate" and target.startswith("model") for _, target, _, when in self.parser.links)
        first, second = ("data", "model") if data_leads else ("model", "data")
        classes = {"model": self.model_class, "data": self.datamodule_class}
        built[first] = self._build(first, classes[first])
        self._link("instantiate", lambda name: functools.reduce(getattr, name.split("."), built))
        built[second] = self._build(second, classes[second])
        self.model, self.datamodule = built["model"], built["data"]
        if self.model is None:
            self.model = _host.unknown()
        if _host.is_known(self.model) and ("optimizer" in self._own or not _host.defines(self.model, "configure_optimizers")):
            self.model.configure_optimizers = lambda: torch.optim.SGD(self.model.parameters())
        self.trainer = self.instantiate_trainer()

    def instantiate_trainer(self, **kwargs):
        options = {key: instantiate(value) for key, value in self._own.get("trainer", {}).items()}
        added = [self._build(key, kind) for key, kind in self.parser.classes.items()]
        callbacks = listed(options.get("callbacks")) + listed(added) + listed(self.trainer_defaults.get("callbacks"))
        return self.trainer_class(**{**self.trainer_defaults, **options, **kwargs, "callbacks": callbacks})

    def _run_subcommand(self, name):
        if _host.defines(self, "before_" + name):
            getattr(self, "before_" + name)()
        getattr(self if _host.defines(self, name) else self.trainer, name)(model=self.model, datamodule=self.datamodule)
        if _host.defines(self, "after_" + name):
            getattr(self, "after_" + name)()


def options_in(words):
    """Yields the key and the value of each --key=value and --key value."""
    for index, word in enumerate(words):
        if is_a(word, str) and word.startswith("-"):
            key, equals, text = word.lstrip("-").partition("=")
            if not equals:
                text = words[index + 1] if index + 1 < len(words) else "true"
            yield ("config", text) if key in ("c", "config") else (key.rstrip("+"), _host.literal(text))


def open_config():
    """The path of a file that the command line must name, but does not."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--config", required=True)
    return parser.parse_args([]).config
