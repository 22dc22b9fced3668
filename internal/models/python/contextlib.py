import _host

__exact_tensors__ = True


def contextmanager(func):
    def manager(*args, **kwargs):
        return _host.as_context(func(*args, **kwargs))

    manager.__wrapped__, manager.__name__ = func, func.__name__
    return manager


class AbstractContextManager:
    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass


class nullcontext(AbstractContextManager):
    def __init__(self, enter_result=None):
        self.enter_result = enter_result

    def __enter__(self):
        return self.enter_result


class closing(nullcontext):
    def __init__(self, thing):
        self.enter_result = thing

    def __exit__(self, *exception):
        self.enter_result.close()


class suppress(nullcontext):
    def __init__(self, *exceptions):
        self.enter_result, self.__suppresses__ = None, exceptions


class ContextDecorator:
    def _recreate_cm(self):
        return self

    def __call__(self, func):
        def inner(*args, **kwargs):
            with self._recreate_cm():
                return func(*args, **kwargs)

        inner.__wrapped__ = func
        return inner


class ExitStack(AbstractContextManager):
    def __init__(self):
        self._exits = []

    def enter_context(self, cm):
        if _host.enter_later(cm):
            return _host.unknown()
        self.callback(cm.__exit__, None, None, None)
        return cm.__enter__()

    def callback(self, callback, /, *args, **kwds):
        self._exits.insert(0, lambda: callback(*args, **kwds))
        return callback

    def push(self, exit):
        self.callback(exit.__exit__ if _host.defines(exit, "__exit__") else exit, None, None, None)
        return exit

    def pop_all(self):
        other = ExitStack()
        other._exits, self._exits = self._exits, []
        return other

    def close(self):
        exits, self._exits = self._exits, []
        for leave in exits:
            leave()

    def __exit__(self, *exception):
        self.close()
