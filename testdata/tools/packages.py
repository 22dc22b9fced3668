"""Hold a gradvet binary to real training code from pinned wheels of PyPI. They are unpacked and read, never installed or run."""

from __future__ import annotations

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from faults import faults_in
from findings import STATES, CheckError, Report, report
from plant_faults import FROM_SCRIPT, try_fault

Package = dict[str, Any]
MANIFEST = Path(__file__).resolve().parent.parent / "repos" / "packages.json"


def download(package: Package, cache: Path) -> Path:
    folder = cache / str(package["sha256"])
    if not any(folder.glob("*.whl")):
        # For a source archive, pip would run its setup.py.
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--ignore-requires-python", f"--dest={folder}"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, package["requirement"]], check=True)
    wheel = next(folder.glob("*.whl"))
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != package["sha256"]:
        raise SystemExit(f"{wheel} is not the pinned file: delete it, and run again")
    return wheel


def complaints(package: Package, result: Report) -> Iterator[str]:
    for finding in result["findings"]:
        if finding["severity"] == "error":
            yield f"error[{finding['rule']}] at {finding['path']}:{finding['line']}"
    for state, wanted in package["steps_at_least"].items():
        count = sum(STATES.index(step["state"]) <= STATES.index(state) for step in result["coverage"])
        if count < wanted:
            yield f"{count} steps are {state} or better, and {wanted} were"


def examine(binary: str, package: Package, tree: Path) -> Iterator[str]:
    result = report(binary, tree)
    print(
        package["requirement"],
        *(f"{sum(s['state'] == state for s in result['coverage'])} {state}" for state in STATES),
        sep=", ",
    )
    yield from complaints(package, result)
    fault = next(fault for fault in faults_in(tree, ["loss-reused"]) if fault.path == tree / package["plant_in"])
    if (outcome := try_fault(binary, tree, fault, result["findings"])) not in (FROM_SCRIPT, package["planted"]):
        yield f"the loss that is reused in {package['plant_in']}: {outcome}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("cache", type=Path, help="the folder that keeps the wheels")
    args = parser.parse_args()

    failures = []
    for package in json.loads(MANIFEST.read_text()):
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(download(package, args.cache)) as wheel:
            wheel.extractall(scratch)
            (Path(scratch) / ".git").mkdir()  # marks the project's root
            try:
                failures += [
                    f"{package['requirement']}: {text}" for text in examine(args.binary, package, Path(scratch))
                ]
            except CheckError as error:
                failures.append(f"{package['requirement']}: {error}")
    for failure in failures:
        print("FAIL", failure)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
