import _host


def choice(items):
    return sample(items, 1)[0]


def sample(population, k):
    """An old item may be drawn at any time, and the oldest is the one that shows a stale graph."""
    if not _host.is_known(population) or not isinstance(population, list):
        return _host.unknown()
    return list(population)
