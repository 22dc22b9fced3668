"""Load cases from folders, txtar archives and rule pages (see ../cases/README.md)."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

KINDS = ("bug", "fixed", "safe")
Tree = dict[str, str]  # path to text


@dataclass(frozen=True)
class Case:
    path: Path
    rule: str
    trees: dict[str, Tree]
    error: str | None = None  # None for a rule page, whose example may fail in any way
    procs: int = 1
    args: tuple[str, ...] = ()
    needs: str = ""


def from_files(path: Path, spec_text: str, files: Tree) -> Case:
    try:
        spec = tomllib.loads(spec_text)
    except tomllib.TOMLDecodeError as error:
        raise SystemExit(f"{path}: {error}") from error
    trees: dict[str, Tree] = {}
    for name, text in files.items():
        kind, _, inner = name.partition("/")
        if kind not in KINDS:
            raise SystemExit(f"{path}: {name} is not in bug/, fixed/ or safe/")
        trees.setdefault(kind, {})[inner] = text
    if not trees or any("main.py" not in tree for tree in trees.values()):
        raise SystemExit(f"{path}: each of bug/, fixed/ and safe/ needs a main.py, and a case needs one of them")
    if missing := {"rule", *(["error"] if "bug" in trees else [])} - set(spec):
        raise SystemExit(f"{path}: no {' or '.join(sorted(missing))}")
    arguments = tuple(spec.get("args", ()))
    return Case(path, spec["rule"], trees, spec.get("error"), spec.get("procs", 1), arguments, spec.get("needs", ""))


def from_folder(folder: Path) -> Case:
    paths = (path for path in folder.glob("*/**/*") if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(folder).as_posix(): path.read_text() for path in sorted(paths)}
    return from_files(folder, (folder / "case.toml").read_text(), files)


def from_archive(path: Path) -> Case:
    comment, *parts = re.split(r"(?m)^-- (.+) --\n", path.read_text())
    return from_files(path, comment, {name.strip(): text for name, text in zip(parts[::2], parts[1::2], strict=True)})


def from_page(path: Path) -> Case:
    section = re.search(r"(?ms)^## Example\n((?:```.*?^```|.)*?)(?=^## |\Z)", path.read_text())
    programs = re.findall(r"(?ms)^```python\n(.*?)^```", section[1]) if section else []
    if len(programs) != len(("bug", "fixed")):
        raise SystemExit(f'{path}: "## Example" needs two Python programs, the failing one and the fixed one')
    trees = {"bug": {"main.py": programs[0]}, "fixed": {"main.py": programs[1]}}
    procs = 2 if "init_process_group" in "".join(programs) else 1
    # A program that asks for a GPU passes on the CPU.
    return Case(path, path.parent.name, trees, procs=procs, needs="CUDA" if "cuda.is_available" in programs[0] else "")


def load(roots: Iterable[Path]) -> Iterator[Case]:
    """Yield the cases at or below each root."""
    for root in roots:
        if not root.exists():
            raise SystemExit(f"{root} does not exist")
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            if path.name == "case.toml":
                yield from_folder(path.parent)
            elif path.suffix == ".txtar":
                yield from_archive(path)
            elif path.name == "page.md":
                yield from_page(path)


def write_tree(tree: Tree, folder: Path) -> None:
    for name, text in tree.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
