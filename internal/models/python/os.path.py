import _host

sep = "/"
pardir = ".."


def join(first, *rest):
    path = str(first)
    for part in rest:
        part = _host.shipped(str(part))
        path = part if _host.is_known(part) and part.startswith("/") else f"{path}/{part}"
    return path


def abspath(path):
    return _host.path("absolute", str(path))


realpath = abspath
normpath = expanduser = expandvars = str


def dirname(path):
    return _host.path("dirname", str(path))


def basename(path):
    return _host.path("basename", str(path))


def split(path):
    return dirname(path), basename(path)


def splitext(path):
    extension = _host.path("extension", str(path))
    return str(path).removesuffix(extension), extension


def exists(path):
    return _host.path("exists", str(path))


isfile = exists
