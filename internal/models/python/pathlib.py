import builtins
import os


class Path:
    def __init__(self, first=".", *rest):
        self._text = os.path.join(first, *rest)

    def __fspath__(self):
        return self._text

    def joinpath(self, *parts):
        return Path(self._text, *parts)

    __truediv__ = joinpath
    as_posix = __fspath__

    def resolve(self):
        return Path(os.path.abspath(self._text))

    absolute = expanduser = resolve

    @staticmethod
    def cwd():
        return Path(os.getcwd())

    @property
    def parent(self):
        return Path(os.path.dirname(self._text))

    @property
    def parents(self):
        parent = self.parent
        return [parent, parent.parent, parent.parent.parent, parent.parent.parent.parent]

    @property
    def name(self):
        return os.path.basename(self._text)

    @property
    def suffix(self):
        return os.path.splitext(self._text)[1]

    def with_name(self, name):
        return self.parent / name

    def exists(self):
        return os.path.exists(self._text)

    is_file = exists

    def open(self, *args, **kwargs):
        return builtins.File(self._text)

    def read_text(self, *args, **kwargs):
        return builtins.Contents(self._text)


PurePath = PosixPath = Path
