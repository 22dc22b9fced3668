import contextlib

import _host


def unchanged(definition):
    return definition


class Setup(contextlib.nullcontext):
    def __call__(self, **options):
        return self


class App:
    def __init__(self, **options):
        self._cells = []
        self.setup = Setup()

    def cell(self, function=None, *, disabled=False, **options):
        if function is None:
            return unchanged if disabled else self.cell
        self._cells.append(function)
        return function

    def function(self, definition=None, **options):
        return unchanged if definition is None else definition

    class_definition = function

    def _unparsable_cell(self, *args, **options):
        pass

    def run(self):
        _host.run_cells(self._cells)
