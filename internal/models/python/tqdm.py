import _host

__exports_inner__ = True


class tqdm:
    def __init__(self, iterable=None, *args, **kwargs):
        self.iterable = iterable

    def __iter__(self):
        return self.iterable

    def __len__(self):
        return len(self.iterable)

    def __enter__(self):
        return self

    def __getattr__(self, name):
        return _host.unknown() if name == "n" else print


def trange(*args, **kwargs):
    return tqdm(range(*args))


tqdm_notebook = tqdm
