import _host


def search(pattern, string, flags=0):
    found = _host.matches(source_of(pattern), string) if flags == 0 else _host.unknown()
    if not _host.is_known(found):
        return found
    return _host.truthy() if found else None


def match(pattern, string, flags=0):
    return search("^(?:" + source_of(pattern) + ")", string, flags)


def fullmatch(pattern, string, flags=0):
    return search("^(?:" + source_of(pattern) + ")$", string, flags)


def source_of(pattern):
    return pattern.pattern if _host.is_known(pattern) and isinstance(pattern, Pattern) else pattern


class Pattern:
    def __init__(self, pattern, flags=0):
        self.pattern = source_of(pattern) if flags == 0 else _host.unknown()

    search, match, fullmatch = search, match, fullmatch


compile = Pattern
