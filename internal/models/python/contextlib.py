import _host


def contextmanager(function):
    def manager(*args, **kwargs):
        return _host.as_context(function(*args, **kwargs))

    return manager


class nullcontext:
    def __init__(self, enter_result=None):
        self.result = enter_result

    def __enter__(self):
        return self.result

    def __exit__(self, *exception):
        pass


class suppress(nullcontext):
    pass


class ContextDecorator:
    def __call__(self, function):
        def inner(*args, **kwargs):
            with _host.copy(self):
                return function(*args, **kwargs)

        return inner


class ExitStack:
    def __init__(self):
        self.entered = []

    def __enter__(self):
        return self

    def enter_context(self, manager):
        if _host.enter_later(manager):
            return _host.unknown()
        self.entered.insert(0, manager)
        return manager.__enter__()

    def __exit__(self, *exception):
        for manager in self.entered:
            manager.__exit__(None, None, None)

    close = __exit__
