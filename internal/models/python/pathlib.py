import builtins
import glob
import os

import _host


def tidied(text):
    if not _host.is_known(text) or not ("//" in text or "./" in text or text.endswith(("/", "/.")) or text == ""):
        return text
    root = "/" if text.startswith("/") else ""
    return root + "/".join([part for part in text.split("/") if part not in ("", ".")]) or "."


class Path:
    def __init__(self, *args, **kwargs):
        self._text = tidied(os.path.join(*args)) if args else "."

    def __fspath__(self):
        return self._text

    as_posix = __str__ = __fspath__

    def __eq__(self, other):
        return isinstance(other, Path) and self._text == other._text

    def joinpath(self, *pathsegments):
        return Path(self._text, *pathsegments)

    __truediv__ = joinpath

    def __rtruediv__(self, key):
        return Path(key, self._text)

    def resolve(self, strict=False):
        return Path(os.path.abspath(self._text))

    def absolute(self):
        return Path(os.getcwd(), self._text) if _host.is_known(self._text) else self

    def expanduser(self):
        return Path(os.path.expanduser(self._text))

    @staticmethod
    def cwd():
        return Path(os.getcwd())

    @property
    def parent(self):
        return Path(os.path.dirname(self._text))

    @property
    def parents(self):
        if not _host.is_known(self._text):
            return _host.unknown()
        found = [self.parent]
        for _ in self._text.split("/")[1:]:
            found.append(found[-1].parent)
        # The project's root stands for the folders above it too.
        return [*found, found[-1], found[-1]] if self._text.startswith("/") else found

    @property
    def name(self):
        return "" if _host.is_known(self._text) and self._text == "." else os.path.basename(self._text)

    @property
    def suffix(self):
        return os.path.splitext(self._text)[1]

    @property
    def stem(self):
        return os.path.splitext(self.name)[0]

    def with_name(self, name):
        return self.parent / name

    def with_suffix(self, suffix):
        return self.with_name(self.stem + suffix)

    def exists(self, *, follow_symlinks=True):
        return os.path.exists(self._text)

    def is_file(self):
        return os.path.isfile(self._text)

    def is_dir(self):
        return os.path.isdir(self._text)

    def glob(self, pattern, *, case_sensitive=None):
        found = glob.listing(os.path.join(self._text, pattern))
        if case_sensitive is not None or not _host.is_known(found):
            return _host.unknown()
        return [Path(each) for each in found]

    def rglob(self, pattern, *, case_sensitive=None):
        return self.glob("**/" + pattern, case_sensitive=case_sensitive)

    def iterdir(self):
        return self.glob("*")

    def open(self, mode="r", buffering=-1, encoding=None, errors=None, newline=None):
        return builtins.File(self._text)

    def read_text(self, encoding=None, errors=None):
        return builtins.Contents(self._text)


PurePath = PosixPath = Path
