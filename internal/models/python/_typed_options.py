"""A command line whose options are the fields of nested dataclasses, such as --optimizer.lr."""

import dataclasses
import enum
import pathlib

import _host


def is_record(value):
    return _host.is_known(value) and not isinstance(value, type) and dataclasses.is_dataclass(value)


class Parser:
    """A subclass says how its library spells None and the flags of a field, and how it picks a subclass."""

    none = ()

    def __init__(self, words):
        self.words = words

    def specs(self, name, annotation, keywords, place):
        return [(("--" + name,), keywords, place)]

    def choose(self, owner, name, path, place):
        return None

    def option(self, name, default, place, annotation="str", classes=lambda: (str,)):
        keywords = {"dest": name, "reader": lambda text: self.read(text, annotation, classes())}
        keywords.update({"required": True} if default is dataclasses.MISSING else {"default": default})
        return _host.parse_arguments(self.specs(name, annotation, keywords, place), self.words)[0][name]

    def read(self, text, annotation, classes):
        if text in self.none and ("None" in annotation or "Optional" in annotation):
            return None
        if "Literal[" in annotation and (f'"{text}"' in annotation or f"'{text}'" in annotation):
            return text
        kinds = [kind for kind in classes if kind is not type(None)]
        if len(kinds) != 1:
            return _host.unknown()
        if kinds[0] is bool:
            return text.lower() != "false"
        if issubclass(kinds[0], enum.Enum):
            return kinds[0][text] if text in kinds[0].__members__ else kinds[0](text)
        return kinds[0](text) if kinds[0] in (int, float, str, pathlib.Path) else _host.unknown()

    def value(self, owner, name, annotation, default, place, prefix):
        """The value of a class's field, or of a function's parameter."""
        path = prefix + name
        chosen = self.choose(owner, name, path, place)
        if chosen is not None:
            return self.build(chosen, None, path + ".") if _host.is_known(chosen) else chosen
        if is_record(default):
            return self.build(type(default), default, path + ".")
        if default is dataclasses.MISSING:
            for kind in _host.annotated(owner, name):
                if dataclasses.is_dataclass(kind):
                    return self.build(kind, None, path + ".")
        return self.option(path, default, place, annotation, lambda: _host.annotated(owner, name))

    def build(self, kind, defaults=None, prefix=""):
        values = {}
        for name, annotation, place in _host.fields(kind):
            declared = _host.field_of(kind, name)
            if declared is None or declared.init:
                default = dataclasses.default_of(kind, name) if defaults is None else getattr(defaults, name)
                values[name] = self.value(kind, name, annotation, default, place, prefix)
        return kind(**values)
