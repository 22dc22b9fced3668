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
    return iterable


def product(first, *others, repeat=1):
    if not others:
        return [(item,) for item in first]
    return [(item, *rest) for item in first for rest in product(*others)]


zip_longest = zip
