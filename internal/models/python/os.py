import glob
import os.path

import _host

sep = "/"
pardir = ".."
curdir = "."


class Environment(dict):
    def get(self, name, default=None):
        return dict.get(self, name) if dict.__contains__(self, name) else _host.variable(name, default)

    def __getitem__(self, name):
        value = self.get(name)
        return _host.unknown() if value is None else value

    def __contains__(self, name):
        return self.get(name) is not None


environ = Environment()
getenv = environ.get
fspath = str


def getcwd():
    return _host.path("absolute", ".")


def listdir(path=None):
    found = glob.listing(os.path.join("." if path is None else path, "*"))
    return [os.path.basename(each) for each in found] if _host.is_known(found) else found
