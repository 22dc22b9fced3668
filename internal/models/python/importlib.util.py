import _host


class Loader:
    def exec_module(self, module):
        pass

    def load_module(self, name=None):
        return _host.import_file(self.path)


class ModuleSpec:
    def __init__(self, path):
        self.origin, self.loader = path, Loader()
        self.loader.path = path


def spec_from_file_location(name, location=None, **options):
    return ModuleSpec(str(location))


def module_from_spec(spec):
    return _host.import_file(spec.origin) if _host.is_known(spec) else _host.unknown()
