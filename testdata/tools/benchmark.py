"""Time gradvet beside other linters on the same folders, and print Markdown tables (see docs/performance.md).

The other linters are installed from PyPI into the user's cache on first use. Runs on Linux and macOS.
"""

from __future__ import annotations

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gradvet-benchmark"
COPIES = 10


@dataclass(frozen=True)
class Tool:
    arguments: tuple[str, ...]
    version: str = ""  # on PyPI
    slow: bool = False  # runs once, with no warm-up


TOOLS = {
    "gradvet": Tool(("check", "--isolated", ".")),
    "ruff": Tool(("check", "--isolated", "--no-cache", "."), "0.17.8"),
    "torchfix": Tool((".",), "0.7.0", slow=True),
    "torch-preflight": Tool(("check", "."), "0.5.0", slow=True),
}


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds, user and system
    wall: float
    megabytes: float


@dataclass(frozen=True)
class Job:
    command: tuple[str, ...]
    folder: Path
    cores: int | None = None
    slow: bool = False


class BenchmarkError(Exception):
    """Something could not be installed or measured."""


def install(name: str) -> Path:
    """Return a linter's program. Each has its own environment, since their pins may conflict."""
    version = TOOLS[name].version
    prefix = CACHE / f"{name}-{version}"
    if not (prefix / ".complete").exists():
        print(f"Installing {name} {version} in {prefix}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", prefix], check=True)
        pip = [str(prefix / "bin" / "pip"), "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, f"{name}=={version}"], check=True, stdout=sys.stderr)
        (prefix / ".complete").touch()
    return prefix / "bin" / name


def build(scratch: Path) -> Path:
    binary = scratch / "gradvet"
    subprocess.run(["go", "build", "-o", binary, "./cmd/gradvet"], cwd=REPOSITORY, check=True)
    return binary


@contextmanager
def confined(cores: int | None) -> Iterator[dict[str, str]]:
    """Keep child processes to some cores, and give their environment. Only Linux can pin them."""
    environment = dict(os.environ) if cores is None else {**os.environ, "GOMAXPROCS": str(cores)}
    if cores is None or sys.platform != "linux":
        yield environment
        return
    allowed = os.sched_getaffinity(0)
    if len(allowed) < cores:
        raise BenchmarkError(f"--cores needs {cores} cores, and {len(allowed)} is available")
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield environment
    finally:
        os.sched_setaffinity(0, allowed)


def run(job: Job) -> Cost:
    with tempfile.TemporaryFile() as errors, confined(job.cores) as environment:
        started = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        complaint = errors.read().decode(errors="replace")
    # Status 1 means findings, but an uncaught Python exception gives it too.
    crashed = process.returncode == 1 and "Traceback (most recent call last)" in complaint
    if crashed or process.returncode not in (0, 1):
        raise BenchmarkError(f"{job.command[0]} exited {process.returncode} in {job.folder}:\n{complaint[-1500:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * unit / 1e6)


def measure(jobs: Sequence[Job], rounds: int) -> list[Cost]:
    """Give each job's median times and highest memory. The jobs take turns, so a change in load affects all alike."""
    for job in jobs:
        if not job.slow:
            run(job)  # fills the system's file cache
    samples: list[list[Cost]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, costs in zip(jobs, samples, strict=True):
            if not (job.slow and costs):
                costs.append(run(job))
    return [
        Cost(
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.wall for cost in costs),
            max(cost.megabytes for cost in costs),
        )
        for costs in samples
    ]


def with_totals(folders: Sequence[Path], costs: Sequence[list[Cost]]) -> list[tuple[str, list[Cost]]]:
    """Name each folder's costs, and add a row of the summed times and the highest memory."""
    rows = [(folder.name, row) for folder, row in zip(folders, costs, strict=True)]
    if len(rows) > 1:
        totals = [
            Cost(sum(c.cpu for c in column), sum(c.wall for c in column), max(c.megabytes for c in column))
            for column in zip(*costs, strict=True)
        ]
        rows.append(("all", totals))
    return rows


def ratio(value: float, base: float) -> str:
    return f"{value / base:.2f}" if base else "-"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"

    return "".join(map(line, [header, ["---"] * len(header), *rows]))


def compare_tools(commands: dict[str, tuple[str, ...]], folders: Sequence[Path], rounds: int) -> str:
    costs = [
        measure([Job(command, folder, slow=TOOLS[name].slow) for name, command in commands.items()], rounds)
        for folder in folders
    ]
    rows = []
    for folder, row in with_totals(folders, costs):
        by_tool = dict(zip(commands, row, strict=True))
        ruff = by_tool.get("ruff", Cost(0, 0, 0))
        for name, cost in by_tool.items():
            figures = [f"{cost.cpu:.3f}", f"{cost.wall:.3f}", f"{cost.megabytes:.0f}"]
            ratios = [ratio(cost.cpu, ruff.cpu), ratio(cost.wall, ruff.wall), ratio(cost.megabytes, ruff.megabytes)]
            rows.append([folder, f"{name} {TOOLS[name].version}".strip(), *figures, *ratios])
    return table(["Folder", "Tool", "CPU s", "Wall s", "Peak MB", "CPU / Ruff", "Wall / Ruff", "Peak / Ruff"], rows)


def compare_cores(command: tuple[str, ...], folders: Sequence[Path], rounds: int) -> str:
    costs = [measure([Job(command, folder, cores=1), Job(command, folder, cores=2)], rounds) for folder in folders]
    rows = [
        [folder, f"{one.wall:.3f}", f"{two.wall:.3f}", ratio(one.wall, two.wall)]
        for folder, (one, two) in with_totals(folders, costs)
    ]
    return table(["Folder", "Wall s, one core", "Wall s, two cores", "Speed-up"], rows)


def compare_sizes(command: tuple[str, ...], folders: Sequence[Path], rounds: int) -> str:
    rows = []
    for folder in folders:
        with tempfile.TemporaryDirectory() as scratch:
            small, large = Path(scratch, "small"), Path(scratch, "large")
            for copy in (small / "copy0", *(large / f"copy{number}" for number in range(COPIES))):
                shutil.copytree(folder, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            one, many = measure([Job(command, small), Job(command, large)], rounds)
        figures = [f"{many.cpu:.3f}", f"{many.megabytes:.0f}"]
        ratios = [ratio(many.cpu, one.cpu), ratio(many.wall, one.wall), ratio(many.megabytes, one.megabytes)]
        rows.append([f"{COPIES} copies of {folder.name}", *figures, *ratios])
    return table(["Folder", "CPU s", "Peak MB", "CPU / one copy", "Wall / one copy", "Peak / one copy"], rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda text: Path(text).resolve(), metavar="FOLDER")
    parser.add_argument("--tools", default=",".join(TOOLS), help="those to run (default: %(default)s)")
    parser.add_argument("--binary", type=Path, help="the gradvet to time (default: build this checkout)")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each fast tool (default: %(default)s)")
    parser.add_argument(
        "--cores", action=argparse.BooleanOptionalAction, default=True, help="time gradvet on one core and on two"
    )
    parser.add_argument("--scaling", action="store_true", help=f"time gradvet on {COPIES} copies of each folder")
    args = parser.parse_args()
    args.tools = args.tools.split(",")
    if unknown := [name for name in args.tools if name not in TOOLS]:
        parser.error(f"unknown tool {unknown[0]!r}; choose from {', '.join(TOOLS)}")
    if missing := [folder for folder in args.folders if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    if args.scaling and "gradvet" not in args.tools:
        parser.error("--scaling needs gradvet among --tools")
    return args


def report(args: argparse.Namespace, scratch: Path) -> Iterator[str]:
    commands = {}
    for name in args.tools:
        program = (args.binary or build(scratch)).resolve() if name == "gradvet" else install(name)
        commands[name] = (str(program), *TOOLS[name].arguments)
    yield compare_tools(commands, args.folders, args.rounds)
    if args.cores and "gradvet" in commands:
        yield compare_cores(commands["gradvet"], args.folders, args.rounds)
    if args.scaling:
        yield compare_sizes(commands["gradvet"], args.folders, args.rounds)


def main() -> int:
    args = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for text in report(args, Path(scratch)):
                print(text, flush=True)
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        print(f"benchmark.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
