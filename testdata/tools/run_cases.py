"""Run cases under real PyTorch and check that each behaves as labelled (see ../cases/README.md)."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import importlib.metadata
import operator
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from cases import Case, load
from ranks import FAILED, HANG, OK, Job

SECONDS = 180
HANG_SECONDS = 20
# Slow imports, done once before the ranks are forked, each if some program contains its word.
PRELOAD = {
    "torch": "torch._dynamo",
    "accelerate": "accelerate",
    "transformers": "transformers.trainer",
    "lightning": "lightning",
    "peft": "peft",
    "trl": "trl.trainer.sft_trainer",
    "diffusers": "diffusers.models.unets.unet_2d",
}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}
# An example that fails like this is broken, and shows nothing.
MISTAKE = re.compile(r"(?m)^(Syntax|Indentation|Name|Import|ModuleNotFound)Error")

Program = tuple[Case, str]  # a case and one of its kinds


def has_versions(needs: str) -> bool:
    """Tell whether the installed packages meet a need such as "torch<=2.10 and transformers<5"."""
    for need in filter(None, needs.split(" and ")):
        match = re.fullmatch(r"([\w-]+) *([<>]=?|==) *([\d.]+)", need)
        if not match:
            raise SystemExit(f"cannot read the need {need!r}")
        wanted = [int(part) for part in match[3].split(".")]
        installed = [int(part) for part in re.findall(r"\d+", importlib.metadata.version(match[1]))]
        if not COMPARISONS[match[2]](installed[: len(wanted)], wanted):
            return False
    return True


def preload(programs: list[Program]) -> None:
    os.environ.update(OMP_NUM_THREADS="1", HF_HUB_OFFLINE="1", ACCELERATE_USE_CPU="true")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    text = "".join(text for case, kind in programs for text in case.trees[kind].values())
    for word, module in PRELOAD.items():
        if word in text:
            with contextlib.suppress(ImportError):
                importlib.import_module(module)


def run_all(programs: list[Program], jobs: int) -> Iterator[tuple[Program, str, str]]:
    """Yield each program with its outcome and its output."""
    waiting = programs[::-1]
    running: dict[Job, Program] = {}
    repeated: list[Program] = []
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                case, kind = waiting.pop()
                seconds = HANG_SECONDS if kind == "bug" and case.error in (HANG, None) else SECONDS
                running[Job(case.trees[kind], case.args, case.procs, seconds)] = case, kind
            time.sleep(0.01)
            for job in list(running):
                if outcome := job.poll():
                    program, output = running.pop(job), job.close()
                    # Now and then gloo deadlocks in a sound program. A hang of the program's own comes again.
                    if outcome == HANG and program[0].error != HANG and program not in repeated:
                        repeated.append(program)
                        waiting.append(program)
                    else:
                        yield program, outcome, output
    finally:
        for job in running:
            job.close()


def as_labelled(case: Case, kind: str, outcome: str, output: str) -> bool:
    if kind != "bug":
        return outcome == OK
    if case.error is None:
        return outcome != OK and not MISTAKE.search(output)
    if case.error == HANG:
        return outcome == HANG
    return outcome == FAILED and re.search(case.error, output) is not None


def choose(cases: list[Case]) -> tuple[list[Program], list[Case]]:
    """Return the programs that can run here, and the cases that need other versions."""
    programs, elsewhere = [], []
    for case in cases:
        kinds = set(case.trees)
        if "CUDA" in case.needs:
            if "bug" in kinds:
                print(f"not run: {case.path}/bug needs {case.needs}")
            kinds -= {"bug"}
        elif not has_versions(case.needs):
            elsewhere.append(case)
            kinds = kinds - {"bug"} if "bug" in kinds else set()
        programs += [(case, kind) for kind in sorted(kinds)]
    return programs, elsewhere


def keep_log(folder: Path, case: Case, output: str) -> None:
    """Name the log as the case is named below testdata/cases."""
    root = Path(__file__).resolve().parent.parent / "cases"
    if case.path.resolve().is_relative_to(root):
        log = folder / case.path.resolve().relative_to(root).with_suffix(".log")
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="cases, rule pages, or folders above them")
    parser.add_argument("--older", metavar="PYTHON", help="runs the cases that need other versions than this Python's")
    parser.add_argument("--strict", action="store_true", help="fail if such cases remain")
    parser.add_argument("--jobs", type=int, default=2, help="programs at a time (default 2)")
    parser.add_argument("--logs", metavar="FOLDER", type=Path, help="keep there what each failing case prints")
    args = parser.parse_args()
    sys.dont_write_bytecode = True

    programs, elsewhere = choose(list(load(args.paths)))
    preload(programs)
    failed = 0
    for (case, kind), outcome, output in run_all(programs, max(args.jobs, 1)):
        if kind == "bug" and case.error is None and outcome == OK:
            elsewhere.append(case)  # a rule page does not say which versions fail
        elif not as_labelled(case, kind, outcome, output):
            failed += 1
            wanted = (case.error or FAILED) if kind == "bug" else OK
            print(f"FAIL {case.path}/{kind}: wanted {wanted}, got {outcome}\n{output[-1500:]}")
        elif kind == "bug" and args.logs:
            keep_log(args.logs, case, output)
    print(f"PyTorch {importlib.metadata.version('torch')}: {len(programs)} programs run, {failed} not as labelled")
    sys.stdout.flush()

    if elsewhere and args.older:
        command = [args.older, __file__, "--strict", f"--jobs={args.jobs}", *(str(case.path) for case in elsewhere)]
        command += [f"--logs={args.logs}"] if args.logs else []
        packages = os.environ.get("GRADVET_OLDER_PYTHON_PACKAGES", os.environ.get("PYTHONPATH", ""))
        failed += subprocess.run(command, check=False, env=os.environ | {"PYTHONPATH": packages}).returncode != 0
    else:
        for case in elsewhere:
            print(f"not confirmed: {case.path} needs {case.needs or 'a version on which it fails'}")
            failed += args.strict
    return int(bool(failed) or not (programs or elsewhere))


if __name__ == "__main__":
    sys.exit(main())
