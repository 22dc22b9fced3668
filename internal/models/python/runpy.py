import _host


def run_path(path, *args, **kwargs):
    return _host.load(str(path))
