import _host


def spawn(fn, args=(), nprocs=1, join=True, daemon=False, start_method="spawn"):
    fn(_host.rank(), *args)


start_processes = spawn


class Process:
    def __init__(self, group=None, target=None, name=None, args=(), kwargs={}, *, daemon=None):
        self._call = lambda: target(*args, **kwargs)

    def run(self):
        self._call()

    def start(self):
        self.run()
