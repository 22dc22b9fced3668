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

    def __init__(self, words, stored=None):
        """What a configuration file has stored takes the place of the defaults."""
        self.words, self.stored = words, {} if stored is None else stored

    def stored_at(self, dotted):
        found = self.stored
        for key in dotted.split("."):
            if not _host.is_known(found):
                return _host.unknown()
            if not isinstance(found, dict) or key not in found:
                return dataclasses.MISSING
            found = found[key]
        return found

    def words_for(self, name):
        return self.words

    def specs(self, name, annotation, keywords, place):
        return [(("--" + name,), keywords, place)]

    def choose(self, owner, name, path, place):
        return None

    def option(self, name, default, place, annotation="str", classes=lambda: (str,)):
        keywords = {"dest": name, "reader": lambda text: self.read(text, annotation, classes())}
        stored = self.stored_at(name)
        if not _host.is_known(stored):
            default, place = stored, None
        elif stored is not dataclasses.MISSING:
            default, place = self.adapted(stored, annotation, classes()), None
        keywords.update({"required": True} if default is dataclasses.MISSING else {"default": default})
        return _host.parse_arguments(self.specs(name, annotation, keywords, place), self.words_for(name))[0][name]

    def adapted(self, stored, annotation, classes):
        """A file's value as the field's type has it."""
        plain = _host.shipped(stored)
        if isinstance(plain, str) and str not in classes and "Literal[" not in annotation:
            return self.read(plain, annotation, classes)
        holds_records = isinstance(plain, (dict, list)) and [kind for kind in classes if kind not in (dict, list, type(None))]
        return _host.unknown() if holds_records or "uple" in annotation else stored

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
        if default is dataclasses.MISSING or (default is None and isinstance(_host.shipped(self.stored_at(path)), dict)):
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

    def arguments(self, target, prefix="", skip=()):
        """The values of the parameters of a function, or of a class's constructor."""
        owner, values = target.__init__ if isinstance(target, type) else target, {}
        for name, has_default, default, annotation, place in _host.parameters_of(target):
            if name not in skip:
                values[name] = self.value(owner, name, annotation, default if has_default else dataclasses.MISSING, place, prefix)
        return values
