import _host

MISSING = object()
# The fields of each class. A configuration has hundreds, and programs ask for them again and again.
LISTED = {}


class Field:
    def __init__(self, default, default_factory, init, repr, hash, compare, metadata, kw_only):
        self.default, self.default_factory, self.init = default, default_factory, init
        self.repr, self.hash, self.compare, self.kw_only = repr, hash, compare, kw_only
        self.metadata = {} if metadata is None else metadata


def field(*, default=MISSING, default_factory=MISSING, init=True, repr=True, hash=None, compare=True, metadata=None, kw_only=MISSING):
    return Field(default, default_factory, init, repr, hash, compare, metadata, kw_only)


def default_of(cls, name):
    declared = _host.field_of(cls, name)
    if declared is None:
        return getattr(cls, name, MISSING)
    return declared.default if declared.default_factory is MISSING else declared.default_factory()


def initialize(self, /, *args, **kwargs):
    def value_of(name):
        value = kwargs[name] if name in kwargs else default_of(type(self), name)
        return _host.unknown() if value is MISSING else value

    passed_on = _host.set_fields(self, args, kwargs, value_of)
    if hasattr(self, "__post_init__"):
        self.__post_init__(*passed_on)


def equals(self, other):
    if self is other:
        return True
    if not _host.is_known(other):
        return _host.unknown()
    return type(other) is type(self) and all(
        getattr(self, each.name) == getattr(other, each.name) for each in fields(self) if each.compare
    )


def dataclass(
    cls=None,
    /,
    *,
    init=True,
    repr=True,
    eq=True,
    order=False,
    unsafe_hash=False,
    frozen=False,
    match_args=True,
    kw_only=False,
    slots=False,
    weakref_slot=False,
):
    if cls is None:
        return lambda cls: dataclass(cls, init=init, eq=eq, kw_only=kw_only)
    if not _host.is_known(cls):
        return cls
    _host.declare_fields(cls, Field, MISSING, kw_only)
    if init and "__init__" not in vars(cls):
        cls.__init__ = initialize
    if eq and "__eq__" not in vars(cls):
        cls.__eq__ = equals
    cls.__holds_tensors__, cls.__dataclass_params__ = True, _host.truthy()
    return cls


def is_dataclass(obj):
    return hasattr(obj, "__dataclass_params__")


def fields(class_or_instance):
    if not _host.is_known(class_or_instance):
        return _host.unknown()
    cls = class_or_instance if isinstance(class_or_instance, type) else type(class_or_instance)
    if cls not in LISTED:
        LISTED[cls] = tuple([named_field(cls, name) for name, annotation, _ in _host.fields(cls) if "InitVar" not in annotation])
    return LISTED[cls]


def named_field(cls, name):
    declared = _host.field_of(cls, name) or field(default=getattr(cls, name, MISSING))
    declared.name = name
    return declared


def names_of(obj):
    return [name for name, annotation, _ in _host.fields(type(obj)) if "InitVar" not in annotation]


def unpacked(value, convert):
    if not _host.is_known(value) or isinstance(value, (str, int, float, type)) or value is None:
        return value
    if is_dataclass(value):
        return convert(value)
    if type(value) in (list, tuple):
        return type(value)([unpacked(item, convert) for item in value])
    if type(value) is dict:
        return {key: unpacked(item, convert) for key, item in value.items()}
    return _host.deepcopy(value)


def asdict(obj, *, dict_factory=dict):
    if not _host.is_known(obj):
        return _host.unknown()
    return dict_factory([(name, unpacked(getattr(obj, name), lambda part: asdict(part, dict_factory=dict_factory))) for name in names_of(obj)])


def astuple(obj, *, tuple_factory=tuple):
    if not _host.is_known(obj):
        return _host.unknown()
    return tuple_factory([unpacked(getattr(obj, name), lambda part: astuple(part, tuple_factory=tuple_factory)) for name in names_of(obj)])


def replace(obj, /, **changes):
    if not _host.is_known(obj):
        return _host.unknown()
    kept = {each.name: getattr(obj, each.name) for each in fields(obj) if each.init}
    return type(obj)(**{**kept, **changes})
