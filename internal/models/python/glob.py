import _host


def listing(pattern):
    """The project's code that matches. Unless the pattern asks for code alone, there may be other files too."""
    found = _host.glob(pattern)
    if found is None:
        return _host.unknown()
    return found if pattern.endswith(".py") else _host.sample_of([*found, _host.truthy()])


def glob(pathname, *, root_dir=None, dir_fd=None, recursive=False, include_hidden=False):
    if root_dir is not None or dir_fd is not None or include_hidden or not _host.is_known(pathname):
        return _host.unknown()
    return listing(pathname if recursive else pathname.replace("**", "*"))


iglob = glob
