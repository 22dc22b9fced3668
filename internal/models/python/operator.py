def add(a, b):
    return a + b


def mul(a, b):
    return a * b


def itemgetter(key):
    return lambda container: container[key]


def attrgetter(dotted):
    def read(value):
        for name in dotted.split("."):
            value = getattr(value, name)
        return value

    return read
