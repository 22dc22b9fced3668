import contextlib
import dataclasses
import enum
import sys

import _host
import easydict
from _known import is_a

__exports_inner__ = True
ListConfig = list
MISSING = "???"


def II(reference):
    return "${" + reference + "}"


def SI(template):
    return template


class DictConfig(easydict.EasyDict):
    # The dataclass that the configuration was made from.
    _schema = None

    def __init__(self, content=(), **options):
        dict.update(self, as_node(content) if content != () else {})
        _host.interpolate(self)

    def __setitem__(self, key, value):
        dict.__setitem__(self, key, as_node(value))
        _host.note_change(self, key)

    __setattr__ = __setitem__

    def update(self, other=(), **more):
        if not _host.is_known(other):
            return dict.update(self, other)
        for key, value in dict(other, **more).items():
            self[key] = value

    def merge_with(self, *others):
        merge_all(self, others, self)

    def merge_with_dotlist(self, dotlist):
        self.merge_with(OmegaConf.from_dotlist(dotlist))

    def merge_with_cli(self):
        self.merge_with(OmegaConf.from_cli())


def as_node(value):
    """A value as a configuration holds it, with its templates unresolved."""
    if not _host.is_known(value) or isinstance(value, (str, int, float, DictConfig)) or value is None:
        return value
    if dataclasses.is_dataclass(value):
        return from_schema(value)
    if isinstance(value, (list, tuple)):
        return [as_node(item) for item in value]
    if not isinstance(value, dict):
        return value
    node = DictConfig()
    dict.update(node, value)
    for key, item in value.items():
        dict.__setitem__(node, key, as_node(item))
    return node


def from_schema(schema):
    kind, node = schema if isinstance(schema, type) else type(schema), DictConfig()
    vars(node)["_schema"] = kind
    for name, _, place in _host.fields(kind):
        value = default_of(kind, name, place) if schema is kind else getattr(schema, name)
        dict.__setitem__(node, name, as_node(value))
    return node


def default_of(kind, name, place):
    """A field's default, which is one of the project's settings."""
    default = dataclasses.default_of(kind, name)
    if default is dataclasses.MISSING:
        return next((inner for inner in _host.annotated(kind, name) if dataclasses.is_dataclass(inner)), MISSING)
    if is_a(default, str) and (default == MISSING or "${" in default):
        return default
    return _host.parse_arguments([(("--" + name,), {"default": default}, place)], [])[0][name]


def merge_into(base, changes):
    if not _host.is_known(changes):
        return base
    for key, value in changes.items():
        old, plain = dict.get(base, key), _host.shipped(value)
        if is_a(value, dict) and is_a(old, dict):
            merge_into(old, value)
        elif is_a(plain, str) and is_a(_host.shipped(old), enum.Enum):
            dict.__setitem__(base, key, type(_host.shipped(old))[plain.rpartition(".")[2]])
        elif not (is_a(plain, str) and plain == MISSING and key in base):
            dict.__setitem__(base, key, value)
    return base


def unresolved_copy(config):
    return _host.drop_templates(as_node(_host.deepcopy(config)), True)


def merge_all(base, others, original):
    _host.drop_templates(base, True)
    for other in others:
        if _host.is_known(other):
            merge_into(base, unresolved_copy(other))
        else:
            dict.update(base, {key: _host.unknown() for key in base})
            dict.update(base, other)
    return _host.interpolate(base, original)


def set_dotted(config, key, value):
    *path, last = key.lstrip("+").split(".")
    for name in path:
        config = config[int(name)] if is_a(config, list) else config.setdefault(name, type(config)())
    config[int(last) if is_a(config, list) else last] = value


def as_object(config):
    if is_a(config, list):
        return [as_object(item) for item in config]
    if not is_a(config, DictConfig):
        return config
    values = {key: as_object(value) for key, value in config.items()}
    return values if config._schema is None else config._schema(**values)


class OmegaConf:
    def load(file_):
        return _host.load(getattr(file_, "path", None) or str(file_), DictConfig, True)

    def create(obj=(), *args, **options):
        if not _host.is_known(obj) or isinstance(obj, str):
            return _host.unknown()
        return DictConfig() if obj == () else _host.interpolate(unresolved_copy(obj) if isinstance(obj, DictConfig) else as_node(obj), obj)

    structured = create

    def merge(first, *others, **options):
        for config in (first, *others):
            if not _host.is_known(config):
                return config
        return merge_all(unresolved_copy(first), others, first)

    unsafe_merge = merge

    def from_dotlist(dotlist):
        config = DictConfig()
        for item in dotlist:
            if _host.is_known(item) and "=" in item:
                key, _, text = item.partition("=")
                set_dotted(config, key, _host.literal(text))
        return _host.interpolate(config)

    def from_cli(args_list=None):
        return OmegaConf.from_dotlist(sys.argv[1:] if args_list is None else args_list)

    def to_container(cfg, **options):
        return cfg

    to_object = as_object

    def resolve(cfg):
        _host.drop_templates(cfg, False)

    def select(cfg, key, *, default=None, **options):
        for name in key.split("."):
            if not is_a(cfg, dict):
                return _host.unknown()
            if name not in cfg:
                return default
            cfg = cfg[name]
        return cfg

    def update(cfg, key, value=None, *, merge=True, **options):
        old = OmegaConf.select(cfg, key)
        if merge and is_a(old, DictConfig) and is_a(value, dict):
            old.merge_with(value)
        else:
            set_dotted(cfg, key, value)

    def is_config(obj):
        return isinstance(obj, (DictConfig, list))

    def set_struct(conf, value):
        pass

    set_readonly = set_struct


open_dict = read_write = contextlib.nullcontext
