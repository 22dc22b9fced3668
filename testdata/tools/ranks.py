"""Start a program's ranks as torchrun would, but by forking, so that PyTorch is imported only once."""

from __future__ import annotations

import itertools
import os
import runpy
import shutil
import signal
import socket
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import NoReturn

from cases import Tree, write_tree

OK, FAILED, HANG = "a clean exit", "a failure", "HANG"
# How long the other ranks may go on after one has failed.
GRACE_SECONDS = 2
# Below the range from which the system picks ports, so that no rank's own socket takes one before it is used.
PORTS = itertools.cycle(range(20000 + os.getpid() % 100 * 100, 32000))


def free_port() -> int:
    while True:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port := next(PORTS)))
            except OSError:
                continue
            return port


def keep_process_groups() -> None:
    """Keep destroyed groups alive until the rank exits.

    If DDP holds the last reference to one, it joins gloo's threads while it has the GIL, for which they may be waiting.
    """
    distributed = sys.modules.get("torch.distributed")
    if distributed is None:
        return
    destroy = distributed.destroy_process_group
    kept: list[object] = []

    def destroy_process_group(group: object = None) -> None:
        kept.extend(distributed.distributed_c10d._world.pg_map)
        destroy(group)

    vars(distributed)["destroy_process_group"] = destroy_process_group


def run_main(script: Path, args: tuple[str, ...]) -> int:
    sys.path[0] = str(script.parent)
    for name, module in list(sys.modules.items()):  # the program may have modules named like ours
        if name != "__main__" and Path(vars(module).get("__file__") or "/").parent == Path(__file__).parent:
            del sys.modules[name]
    sys.argv = [str(script), *args]
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        return int(bool(stop.code))
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


class Job:
    """A running program. Poll it until it has an outcome, then close it."""

    def __init__(self, tree: Tree, args: tuple[str, ...], procs: int, seconds: float) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="gradvet-case-"))
        self.failed = False
        self.deadline = time.monotonic() + seconds
        write_tree(tree, self.scratch / "project")
        self.uses_deepspeed = any("import deepspeed" in text for text in tree.values())
        port = free_port()
        sys.stdout.flush()
        self.pids = {os.fork() or self.become_rank(args, rank, procs, port) for rank in range(procs)}

    def become_rank(self, args: tuple[str, ...], rank: int, procs: int, port: int) -> NoReturn:
        status = 1
        try:
            os.setpgid(0, 0)
            log = os.open(self.scratch / f"rank{rank}.log", os.O_WRONLY | os.O_CREAT)
            os.dup2(log, 1)
            os.dup2(log, 2)
            os.chdir(self.scratch / "project")
            if procs > 1:
                os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port))
                os.environ.update(WORLD_SIZE=str(procs), LOCAL_WORLD_SIZE=str(procs))
            # The frameworks import DeepSpeed wherever they find it, which takes seconds.
            if self.uses_deepspeed and "GRADVET_DEEPSPEED" in os.environ:
                sys.path.append(os.environ["GRADVET_DEEPSPEED"])
            keep_process_groups()
            status = run_main(self.scratch / "project" / "main.py", args)
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status)

    def poll(self) -> str | None:
        """Return OK, FAILED or HANG, or None while the program runs."""
        for pid in list(self.pids):
            done, status = os.waitpid(pid, os.WNOHANG)
            if done:
                self.pids.remove(pid)
            if status:
                self.failed = True
                self.deadline = min(self.deadline, time.monotonic() + GRACE_SECONDS)
        if self.pids and time.monotonic() < self.deadline:
            return None
        if self.failed:
            return FAILED
        return HANG if self.pids else OK

    def close(self) -> str:
        """End the remaining ranks, and return everything that the ranks printed."""
        for pid in self.pids:
            os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        output = "".join(log.read_text(errors="replace") for log in sorted(self.scratch.glob("rank*.log")))
        shutil.rmtree(self.scratch, ignore_errors=True)
        return output
