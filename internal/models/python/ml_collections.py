import contextlib

import _host
import _torch
import easydict

__exports_inner__ = True


class ConfigDict(easydict.EasyDict):
    # While a configuration file runs, the constants that it sets become settings.
    _offers = False

    def __init__(self, initial_dictionary=None, *args, **options):
        super().__init__(initial_dictionary or {})

    def __setattr__(self, name, value):
        if ConfigDict._offers and _host.is_known(value) and isinstance(value, (bool, int, float, str)):
            value = _host.parse_arguments([(("--" + name,), {"dest": name, "default": value}, _torch.here())], [])[0][name]
        self[name] = self._wrap(value)

    def update(self, other=(), **more):
        if not _host.is_known(other):
            return dict.update(self, other)
        for key, value in dict(other, **more).items():
            if _host.is_known(value) and isinstance(value, dict) and isinstance(self.get(key), ConfigDict):
                self[key].update(value)
            else:
                self[key] = self._wrap(value)

    def get_ref(self, key):
        """The field now changes with another, which is not followed."""
        self[key] = _host.unknown()
        return self[key]

    def get_oneway_ref(self, key):
        return _host.unknown()

    def lock(self):
        return self

    unlock = to_dict = lock

    def copy_and_resolve_references(self):
        return _host.deepcopy(self)

    def unlocked(self):
        return contextlib.nullcontext(self)

    ignore_type = unlocked


FrozenConfigDict = ConfigDict


def create(**values):
    return ConfigDict(values)


def placeholder(field_type, *args, **options):
    return None
