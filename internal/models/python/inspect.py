import _host


class FullArgSpec:
    def __init__(self, function):
        self.args = [name for name, *_ in _host.parameters_of(function)]
        self._function = function

    @property
    def annotations(self):
        return {name: (*_host.annotated(self._function, name), _host.unknown())[0] for name in self.args}


def getfullargspec(function):
    is_plain = _host.is_known(function) and not isinstance(function, type) and not hasattr(function, "__self__")
    return FullArgSpec(function) if is_plain and _host.parameters_of(function) else _host.unknown()


def isclass(value):
    return isinstance(value, type)
