import _host


class FileLoader:
    def exec_module(self, module):
        pass

    def load_module(self, name=None):
        return _host.import_file(self.path)


class ModuleSpec:
    def __init__(self, name, path):
        self.name, self.origin, self.loader = name, path, FileLoader()
        self.loader.path = path


def spec_from_file_location(name, location=None, *, loader=None, submodule_search_locations=()):
    return ModuleSpec(name, str(location)) if loader is None else _host.unknown()


def module_from_spec(spec):
    return _host.import_file(spec.origin) if _host.is_known(spec) else _host.unknown()
