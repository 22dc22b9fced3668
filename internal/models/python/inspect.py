import _host


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = 0, 1, 2, 3, 4
    empty = object()

    def __new__(cls, *args, **kwargs):
        return _host.unknown()


_empty = Parameter.empty


class Signature:
    empty = Parameter.empty

    def __new__(cls, *args, **kwargs):
        return _host.unknown()


def declared_parameters(function):
    """The parameters by name, or an unknown."""
    declared = _host.signature(function, Parameter.empty)
    if not _host.is_known(declared):
        return declared
    parameters = {}
    for name, kind, default, is_annotated in declared:
        parameter = parameters[name] = object.__new__(Parameter)
        parameter.name, parameter.kind, parameter.default = name, kind, default
        parameter.annotation = _host.truthy() if is_annotated else Parameter.empty
    return parameters


def signature(obj, *, follow_wrapped=True, globals=None, locals=None, eval_str=False):
    if not _host.is_known(obj) or hasattr(obj, "__signature__"):
        return _host.unknown()
    if _host.defines(obj, "__call__"):
        obj = obj.__call__
    if follow_wrapped and hasattr(obj.__init__ if isinstance(obj, type) else obj, "__wrapped__"):
        is_bound = isinstance(obj, type) or hasattr(obj, "__self__")
        return _host.unknown() if is_bound else signature(obj.__wrapped__)
    result = object.__new__(Signature)
    result.parameters = declared_parameters(obj)
    return result


class ArgSpec:
    def __init__(self, function, parameters):
        def named(*kinds):
            return [each.name for each in parameters if each.kind in kinds]

        self.args, self.kwonlyargs = named(0, 1), named(3)
        self.varargs, self.varkw = (*named(2), None)[0], (*named(4), None)[0]
        self.defaults = tuple([each.default for each in parameters if each.kind < 2 and each.default is not _empty]) or None
        self._function, self._annotated = function, [each.name for each in parameters if each.annotation is not _empty]

    @property
    def annotations(self):
        return {name: (*_host.annotated(self._function, name), _host.unknown())[0] for name in self._annotated}

    def __getitem__(self, index):
        return (self.args, self.varargs, self.varkw, self.defaults, self.kwonlyargs, _host.unknown(), self.annotations)[index]


def getfullargspec(func):
    if not _host.is_known(func) or isinstance(func, type):
        return _host.unknown()
    function = func.__func__ if ismethod(func) else func
    parameters = declared_parameters(function)
    return ArgSpec(function, list(parameters.values())) if _host.is_known(parameters) else parameters


def getmembers(object, predicate=None):
    names = dir(object)
    if not _host.is_known(names):
        return _host.unknown()
    members = [(name, getattr(object, name)) for name in sorted(names)]
    return [member for member in members if predicate is None or predicate(member[1])]


def isclass(object):
    return isinstance(object, type)


def ismethod(object):
    return type(object) is type(isclass) and hasattr(object, "__self__") if _host.is_known(object) else _host.unknown()


def isfunction(object):
    if not _host.is_known(object):
        return _host.unknown()
    if type(object) is not type(isclass) or ismethod(object):
        return False
    # A library's function may be written in C.
    return _host.is_known(_host.signature(object, None)) or _host.unknown()
