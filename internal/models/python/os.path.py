import _host

sep = "/"
pardir = ".."


def join(a, *p):
    path = str(a)
    for part in p:
        part, start = _host.shipped(str(part)), _host.shipped(path)
        if _host.is_known(part) and part.startswith("/"):
            path = part
        elif _host.is_known(start) and (start == "" or start.endswith("/")):
            path = f"{path}{part}"
        else:
            path = f"{path}/{part}"
    return path


def abspath(path):
    return _host.path("absolute", str(path))


def realpath(filename, *, strict=False):
    return abspath(filename)


def normpath(path):
    return _host.path("normal", str(path))


def expanduser(path):
    text = _host.shipped(str(path))
    return f"{_host.unknown()}{text[1:]}" if _host.is_known(text) and text.startswith("~") else str(path)


def expandvars(path):
    text = _host.shipped(str(path))
    return _host.truthy() if _host.is_known(text) and "$" in text else str(path)


def dirname(p):
    return _host.path("dirname", str(p))


def basename(p):
    return _host.path("basename", str(p))


def split(p):
    return dirname(p), basename(p)


def splitext(p):
    extension = _host.path("extension", str(p))
    return str(p).removesuffix(extension), extension


def exists(path):
    return _host.path("exists", str(path))


def isfile(path):
    return exists(path)


def isdir(s):
    return _host.path("is_folder", str(s))
