import _host


def spawn(fn, args=(), nprocs=1, *rest, **options):
    fn(_host.rank(), *args)


start_processes = spawn


class Process:
    def __init__(self, group=None, target=None, name=None, args=(), kwargs={}, **options):
        self._call = lambda: target(*args, **kwargs)

    def run(self):
        self._call()

    def start(self):
        self.run()
