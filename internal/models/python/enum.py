import _host


class auto:
    pass


def is_member(name, value):
    if name.startswith("_") and name.endswith("_"):
        return False
    return not _host.is_known(value) or not (callable(value) or type(value) is object)


class Enum:
    """A member that is also a string or a number is that plain value, which has no name."""

    _is_plain_ = False

    def __init_subclass__(cls):
        is_plain = cls._is_plain_ or issubclass(cls, (str, int, float))
        members, by_value, values, previous = {}, [], [], 0
        for name, value in list(vars(cls).items()):
            if not is_member(name, value):
                continue
            if _host.is_known(value) and isinstance(value, auto):
                value = cls._generate_next_value_(name, 1, len(members), [previous])
            if _host.is_known(value) and value in values:
                member = by_value[values.index(value)][1]
            else:
                member = value if is_plain else new_member(cls, name, value)
                by_value.append((value, member))
                values.append(value if _host.is_known(value) else object())
            members[name], previous = member, value
            setattr(cls, name, member)
        cls.__members__, cls._by_value_ = members, by_value
        if is_plain:
            cls.__instancecheck__ = lambda value: value in members.values() and _host.unknown()
        # Looking a member up must not run the constructor again.
        if members:
            cls.__init__, cls.__new__ = object.__init__, Enum.__new__

    def __new__(cls, value, *args, **kwargs):
        if not _host.is_known(value) or args or kwargs:
            return _host.unknown()
        if type(value) is cls:
            return value
        for each, member in cls._by_value_:
            if value == each:
                return member
        return _host.unknown()

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    @classmethod
    def __class_iter__(cls):
        return [member for _, member in cls._by_value_]

    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        return last_values[-1] + 1


def new_member(cls, name, value):
    if "__new__" in vars(cls):
        return _host.truthy()
    member = object.__new__(cls)
    member.name = member._name_ = name
    member.value = member._value_ = value
    member.__init__(*(value if _host.is_known(value) and isinstance(value, tuple) else (value,)))
    return member


class IntEnum(Enum):
    _is_plain_ = True


class StrEnum(IntEnum):
    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        return name.lower()


def unique(enumeration):
    return enumeration


class Flag:
    def __init_subclass__(cls):
        for name, value in list(vars(cls).items()):
            if is_member(name, value):
                setattr(cls, name, _host.unknown())

    def __new__(cls, *args, **kwargs):
        return _host.unknown()


IntFlag = Flag
