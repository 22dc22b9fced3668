import _host


class partial:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def wraps(wrapped, *args, **kwargs):
    return lambda wrapper: update_wrapper(wrapper, wrapped)


def update_wrapper(wrapper, wrapped):
    wrapper.__wrapped__ = wrapped
    wrapper.__name__ = wrapped.__name__
    return wrapper


def reduce(function, iterable, *initial):
    items = [*initial, *iterable]
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result


def lru_cache(maxsize=128, typed=False):
    return cache(maxsize) if callable(maxsize) else cache


def cache(function):
    results = {}

    def cached(*args, **kwargs):
        key = (*args, *kwargs.values())
        if key not in results:
            results[key] = _host.keep(function(*args, **kwargs))
        return results[key]

    cached.cache_clear = results.clear
    return cached


def cached_property(function):
    name = function.__name__

    def read(self):
        if name not in self.__dict__:
            self.__dict__[name] = _host.keep(function(self))
        return self.__dict__[name]

    return property(read)


class singledispatch:
    def __init__(self, function):
        self.fallback, self.registered, self.is_complete = function, [], True

    def register(self, kind, function=None):
        if not isinstance(kind, type):
            self.is_complete = False  # an annotation names the type
            return kind
        if function is None:
            return partial(self.register, kind)
        self.registered.append((kind, function))
        return function

    def __call__(self, value, *args, **kwargs):
        for kind, function in self.registered:
            if isinstance(value, kind):
                return function(value, *args, **kwargs)
        return self.fallback(value, *args, **kwargs) if self.is_complete else _host.unknown()
