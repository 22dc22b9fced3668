import _host


def fnmatch(name, pat):
    if not _host.is_known(pat):
        return _host.unknown()
    return bool(_host.matches("^" + pat.replace(".", "[.]").replace("?", ".").replace("*", ".*").replace("[!", "[^") + "$", name))


fnmatchcase = fnmatch
