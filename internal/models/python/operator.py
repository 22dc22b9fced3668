def add(a, b):
    return a + b


def mul(a, b):
    return a * b


def getter(read, keys):
    """One key gives its value, and several a tuple of theirs."""
    if len(keys) == 1:
        return lambda owner: read(owner, keys[0])
    return lambda owner: tuple([read(owner, key) for key in keys])


def read_dotted(owner, dotted):
    for name in dotted.split("."):
        owner = getattr(owner, name)
    return owner


def itemgetter(*keys):
    return getter(lambda container, key: container[key], keys)


def attrgetter(*names):
    return getter(read_dotted, names)
