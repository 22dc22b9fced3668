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


def all_matches(pattern, string, flags):
    """Unknown for a pattern that can match nothing: Go drops an empty match that follows another, and Python keeps it."""
    source = source_of(pattern)
    if flags != 0 or not _host.is_known(source) or "\\b" in source.lower() or _host.matches(source, ""):
        return _host.unknown()
    return _host.matches(source, string)


def after(matches, string):
    return string[sum([len(each[0]) + len(each[1]) for each in matches]) :]


def sub(pattern, repl, string, count=0, flags=0):
    matches = all_matches(pattern, string, flags)
    if not _host.is_known(matches) or not _host.is_known(count):
        return _host.unknown()
    if not matches:
        return string
    if not _host.is_known(repl) or not isinstance(repl, str) or "\\" in repl:
        return _host.unknown()
    matches = matches[: count or None]
    return "".join([each[0] + repl for each in matches]) + after(matches, string)


def split(pattern, string, maxsplit=0, flags=0):
    matches = all_matches(pattern, string, flags)
    if not _host.is_known(matches) or not _host.is_known(maxsplit):
        return _host.unknown()
    matches = matches[: maxsplit or None]
    return [part for each in matches for part in (each[0], *each[2:])] + [after(matches, string)]


def source_of(pattern):
    return pattern.pattern if _host.is_known(pattern) and isinstance(pattern, Pattern) else pattern


class Pattern:
    def __init__(self, pattern, flags=0):
        self.pattern = source_of(pattern) if flags == 0 else _host.unknown()

    search, match, fullmatch, sub, split = search, match, fullmatch, sub, split


compile = Pattern
