import _host

MISSING = object()


class Field:
    def __init__(self, default=MISSING, default_factory=MISSING, init=True, metadata=None, **kwargs):
        self.default = default
        self.default_factory = default_factory
        self.metadata = metadata or {}


field = Field


def default_of(cls, name):
    default = getattr(cls, name, MISSING)
    if not _host.is_known(default) or not isinstance(default, Field):
        return default
    return default.default if default.default_factory is MISSING else default.default_factory()


def initialize(self, *args, **kwargs):
    def value_of(name):
        value = kwargs[name] if name in kwargs else default_of(type(self), name)
        return _host.unknown() if value is MISSING else value

    _host.set_fields(self, args, kwargs, value_of)
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def dataclass(cls=None, **options):
    if cls is None:
        return dataclass
    if "__init__" not in vars(cls):
        cls.__init__ = initialize
    cls.__holds_tensors__, cls.__dataclass_params__ = True, _host.truthy()
    return cls


def is_dataclass(value):
    return hasattr(value, "__dataclass_params__")


def fields(value):
    listed = []
    for name, _, _ in _host.fields(value if isinstance(value, type) else type(value)):
        listed.append(Field())
        listed[-1].name = name
    return listed


def asdict(value):
    return dict(vars(value))


def replace(value, **changes):
    changed = _host.copy(value)
    vars(changed).update(changes)
    return changed
