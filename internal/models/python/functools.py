import _host

__exact_tensors__ = True


class partial:
    def __init__(self, func, /, *args, **keywords):
        self.func, self.args, self.keywords = func, args, keywords

    def __call__(self, /, *args, **keywords):
        return self.func(*self.args, *args, **{**self.keywords, **keywords})


def wraps(wrapped, assigned=("__name__",), updated=("__dict__",)):
    return lambda wrapper: update_wrapper(wrapper, wrapped, assigned)


def update_wrapper(wrapper, wrapped, assigned=("__name__",), updated=("__dict__",)):
    wrapper.__wrapped__ = wrapped
    if not _host.is_known(assigned) or "__name__" in assigned:
        wrapper.__name__ = wrapped.__name__
    return wrapper


def reduce(function, iterable, /, *initial):
    items = [*initial, *iterable]
    result = items[0]
    for item in items[1:]:
        result = function(result, item)
    return result


def lru_cache(maxsize=128, typed=False):
    if _host.is_known(maxsize) and callable(maxsize):
        return cache(maxsize)
    return lambda function: memoized(function, _host.shipped(maxsize), typed)


def cache(user_function, /):
    return memoized(user_function, None, False)


def memoized(function, maxsize, typed):
    """A cache of two entries or more is taken never to fill."""
    results = {}

    def cached(*args, **kwargs):
        if _host.is_known(maxsize) and maxsize == 0:
            return function(*args, **kwargs)
        key = (*args, *kwargs, *kwargs.values(), *([type(each) for each in args] if typed else ()))
        if key not in results:
            if _host.is_known(maxsize) and maxsize == 1:
                results.clear()
            results[key] = _host.keep(function(*args, **kwargs))
        return results[key]

    cached.cache_clear = results.clear
    return update_wrapper(cached, function)


def cached_property(func):
    name = func.__name__

    def read(self):
        if name not in self.__dict__:
            self.__dict__[name] = _host.keep(func(self))
        return self.__dict__[name]

    return property(read)


class singledispatch:
    def __init__(self, func):
        self.registered, self.is_complete = {object: func}, True

    def register(self, cls, func=None):
        if not isinstance(cls, type):
            self.is_complete = False  # an annotation names the type
            return cls
        if func is None:
            return partial(self.register, cls)
        self.registered[cls] = func
        return func

    def __call__(self, value, *args, **kwargs):
        nearest = object
        for kind in self.registered:
            if issubclass(kind, nearest) and kind is not object and isinstance(value, kind):
                nearest = kind
        if nearest is object and not self.is_complete:
            return _host.unknown()
        return self.registered[nearest](value, *args, **kwargs)
