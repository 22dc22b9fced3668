import _host
import easydict

__exports_inner__ = True
ListConfig = list


class DictConfig(easydict.EasyDict):
    pass


def merge_into(base, changes):
    if not _host.is_known(changes):
        return base
    for key, value in changes.items():
        nested = _host.is_known(value) and isinstance(value, dict) and isinstance(base.get(key), dict)
        base[key] = merge_into(base[key], value) if nested else value
    return base


def set_dotted(config, key, value):
    *path, last = key.lstrip("+").split(".")
    for name in path:
        config = config.setdefault(name, type(config)())
    config[last] = value


class OmegaConf:
    def load(file):
        return _host.load(getattr(file, "path", None) or str(file), DictConfig, True)

    def create(values=()):
        return DictConfig(values)

    def merge(first, *others):
        if not _host.is_known(first):
            return first
        merged = _host.deepcopy(first)
        for other in others:
            if not _host.is_known(other):
                return other
            merge_into(merged, other)
        return merged

    def from_dotlist(dotlist):
        config = DictConfig()
        for item in dotlist:
            if _host.is_known(item) and "=" in item:
                key, _, text = item.partition("=")
                set_dotted(config, key, _host.literal(text))
        return config

    def from_cli(args=None):
        return OmegaConf.from_dotlist(_host.argv() if args is None else args)

    def to_container(config, **options):
        return config

    to_object = to_container

    def update(config, key, value=None, **options):
        set_dotted(config, key, value)
