import _host


class EasyDict(dict):
    """A dict whose keys are attributes too. The configuration classes of several libraries are such."""

    def __init__(self, *args, **kwargs):
        for key, value in dict(*args, **kwargs).items():
            self[key] = self._wrap(value)

    @classmethod
    def _wrap(cls, value):
        return cls(value) if _host.is_known(value) and type(value) is dict else value

    def __getattr__(self, name):
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name, value):
        self[name] = self._wrap(value)

    def copy(self):
        return _host.copy(self)
