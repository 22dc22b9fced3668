import _host

__exact_tensors__ = True


class chain:
    def __new__(cls, *iterables):
        return chain.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterable, /):
        return [item for part in iterable for item in part]


def count(start=0, step=1):
    return _host.stream(lambda index: (index if _host.is_known(step) and step == 1 else index * step) + start)


def cycle(iterable, /):
    items = iter(iterable)
    return _host.stream(lambda index: next(items))


def repeat(object, times=None):
    return _host.stream(lambda index: object) if times is None else [object] * times


def islice(iterable, *bounds):
    if _host.is_known(iterable) and isinstance(iterable, (list, tuple, dict, str)):
        return list(iterable)[slice(*bounds)]
    if not all(_host.is_known(bound) for bound in bounds):
        # A part of a stream, of unknown length, is another such stream.
        return iterable
    part = (None, *bounds, None) if len(bounds) == 1 else (*bounds, None)
    start, stop, step = part[0] or 0, part[1], part[2] or 1
    head = iterable if stop is None else (item for _, item in zip(range(stop), iterable))
    if start == 0 and step == 1:
        return head
    return (item for index, item in enumerate(head) if index >= start and (index - start) % step == 0)


def product(*iterables, repeat=1):
    if not _host.is_known(repeat):
        return _host.unknown()
    rows = [()]
    for items in [list(iterable) for iterable in iterables] * repeat:
        rows = [(*row, item) for row in rows for item in items]
    return rows


def zip_longest(*iterables, fillvalue=None):
    if not all(_host.is_known(each) and isinstance(each, (list, tuple, str)) and not _host.is_sample(each) for each in iterables):
        # Streams of unknown lengths are taken to end together.
        return zip(*iterables)
    longest = max([len(each) for each in iterables])
    return [tuple([each[at] if at < len(each) else fillvalue for each in iterables]) for at in range(longest)]


def pairwise(iterable, /):
    items = list(iterable)
    return zip(items[:-1], items[1:])  # noqa: RUF007 - this is pairwise


def starmap(function, iterable, /):
    return (function(*arguments) for arguments in iterable)
