"""Of a buffer that a loop fills, an old item may be drawn at any time, and the oldest is the one that shows a stale graph."""

import _host


def is_data(item):
    return _host.is_known(item) and (item is None or isinstance(item, (int, float, str)))


def is_followed(items):
    return _host.is_known(items) and isinstance(items, (list, tuple)) and not all(is_data(item) for item in items)


def choice(seq):
    if not is_followed(seq):
        return _host.unknown()
    if _host.is_sample(seq):
        return seq[0]
    index = _host.unknown()
    for at, item in enumerate(seq[:-1]):
        if index == at:
            return item
    return seq[-1]


def sample(population, k, *, counts=None):
    return _host.sample_of(population) if counts is None and is_followed(population) else _host.unknown()


def shuffle(x):
    """Other items than plain data keep their order, as they would be lost otherwise."""
    if _host.is_known(x) and isinstance(x, list) and not is_followed(x):
        drawn = [_host.unknown() for _ in x]
        x.clear()
        x.extend(drawn)
