import _host


class chain:
    def __new__(cls, *iterables):
        return chain.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterables):
        return [item for iterable in iterables for item in iterable]


def count(start=0, step=1):
    return _host.stream(lambda index: index + start)


def cycle(iterable):
    items = iter(iterable)
    return _host.stream(lambda index: next(items))


def repeat(item, times=None):
    return _host.stream(lambda index: item) if times is None else [item] * times


def islice(iterable, *bounds):
    if _host.is_known(iterable) and isinstance(iterable, (list, tuple, dict)):
        return list(iterable)[slice(*bounds)]
    stop = bounds[0] if len(bounds) == 1 else bounds[1]
    if len(bounds) == 1 and _host.is_known(stop) and stop is not None:
        return (item for _, item in zip(range(stop), iterable))
    # A part of a stream of unknown length is another such stream.
    return iterable


def product(first, *others, repeat=1):
    if not others:
        return [(item,) for item in first]
    return [(item, *rest) for item in first for rest in product(*others)]


zip_longest = zip
