import _host

argv = _host.argv()
platform = "linux"
exit = quit


class SearchPath:
    def append(self, folder):
        _host.add_search_path(str(folder))

    def insert(self, index, folder):
        self.append(folder)

    def extend(self, folders):
        for folder in folders:
            self.append(folder)

    def __contains__(self, folder):
        return False


class Modules:
    def __getitem__(self, name):
        return _host.import_module(name)


path = SearchPath()
modules = Modules()
