import _host


class Mapping:
    def __instancecheck__(value):
        return isinstance(value, dict)


class Sequence:
    def __instancecheck__(value):
        return isinstance(value, (list, tuple, str))


class Iterable:
    def __instancecheck__(value):
        return isinstance(value, (list, tuple, str, set, dict)) or (
            _host.is_known(value) and hasattr(value, "__iter__")
        )


class Sized:
    def __instancecheck__(value):
        return hasattr(value, "__len__")


class Callable:
    def __instancecheck__(value):
        return callable(value)


MutableMapping = Mapping
