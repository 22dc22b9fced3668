"""Run generated programs under real PyTorch, in this process, and remember how they ended."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.metadata
import io
import itertools
import json
import os
import re
import sqlite3
import sys
import warnings
from pathlib import Path
from unittest import mock

from vocabulary import ACCUMULATE, FLAGS, Flag

CLEAN, OTHER = "clean", "other"
# The error families, each under the name of its first rule.
ERRORS = {
    "backward-twice": "backward through the graph a second time",
    "inplace-on-saved": "modified by an inplace operation",
    "inplace-on-leaf": "leaf Variable that requires grad is being used in an in-place operation",
    "ddp-reentrant-checkpoint": "mark a variable ready only once",
}
# The families of the programs that have faults of dtype and shape, as regular expressions. The first that matches counts.
TENSOR_ERRORS = {
    "dtype-mismatch": r"dtype|scalar type|ScalarType|result type|Input type|bool(ean)? (tensor|mask)|without overflow"
    r"|used as indices|index tensor of type|same type|implemented for '",
    "shape-mismatch": r"[Ss]hape|[Ss]ize|[Dd]imension|channels|elements|\dD\b|scalar outputs|too many indices",
}

# How a program ends, by the flags that are changed from their defaults.
Verdict = dict[tuple[str, ...], str]


def torch_version() -> str:
    return ".".join(importlib.metadata.version("torch").split(".")[:2])


def flags_of(source: str) -> list[Flag]:
    return [flag for flag in (*FLAGS, ACCUMULATE) if flag.change[0] in source]


def one_process_group() -> contextlib.AbstractContextManager[object]:
    """Let all programs share the first one's group: making and freeing many in one process can hang in gloo."""
    import torch

    if torch.distributed.is_initialized():
        return mock.patch.object(torch.distributed, "init_process_group")
    return contextlib.nullcontext()


def run(source: str, arguments: list[str], errors: dict[str, str] = ERRORS) -> str:
    import torch

    torch.set_num_threads(1)
    torch.default_generator.manual_seed(0)
    argv, sys.argv = sys.argv, ["main.py", *arguments]
    try:
        with one_process_group(), contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            exec(compile(source, "main.py", "exec"), {"__name__": "__main__"})
    except (Exception, SystemExit) as error:
        return next((family for family, message in errors.items() if re.search(message, str(error))), OTHER)
    finally:
        sys.argv = argv
    return CLEAN


def measure(source: str, errors: dict[str, str]) -> Verdict | None:
    verdict: Verdict = {}
    flags = flags_of(source)
    for count in range(len(flags) + 1):
        for changed in itertools.combinations(flags, count):
            outcome = run(source, [word for flag in changed for word in flag.change], errors)
            if outcome == OTHER:
                return None
            verdict[tuple(flag.name for flag in changed)] = outcome
    return verdict


class Oracle:
    """Gives verdicts, from a file if it has them."""

    def __init__(self, store: Path | None, errors: dict[str, str] = ERRORS) -> None:
        self.errors = errors
        os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
        os.environ["TORCH_CPP_LOG_LEVEL"] = "ERROR"
        self.version = importlib.metadata.version("torch")
        self.store = sqlite3.connect(store or ":memory:", isolation_level=None)
        self.store.execute("PRAGMA synchronous = OFF")
        self.store.execute("CREATE TABLE IF NOT EXISTS verdicts_v1 (key TEXT PRIMARY KEY, verdict TEXT)")

    def verdict(self, source: str) -> Verdict | None:
        """Return None if some value of the flags gives an error of no known family, which could hide one."""
        key = hashlib.sha256(f"{self.version}\n{source}".encode()).hexdigest()
        if row := self.store.execute("SELECT verdict FROM verdicts_v1 WHERE key = ?", (key,)).fetchone():
            return {tuple(changed): outcome for changed, outcome in json.loads(row[0])} or None
        verdict = measure(source, self.errors)
        self.store.execute("REPLACE INTO verdicts_v1 VALUES (?, ?)", (key, json.dumps(list((verdict or {}).items()))))
        return verdict
