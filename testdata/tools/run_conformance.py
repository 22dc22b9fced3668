"""Run conformance programs under the real libraries, for internal/models/conformance_real_test.go. Reads and prints JSON."""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any
from unittest import mock

from ranks import OK, Job
from run_cases import PRELOAD, SECONDS


def run(files: dict[str, str], processes: int, variables: dict[str, str]) -> dict[str, Any]:
    """Return each rank's log, and what the program printed if it did not end well."""
    tree = {**files, "conformance.py": Path(__file__).with_name("conformance.py").read_text()}
    with mock.patch.dict(os.environ, variables):
        job = Job(tree, (), processes, SECONDS)
    while not (outcome := job.poll()):
        time.sleep(0.01)
    output = job.close()
    logs = [re.findall(rf"(?m)^@conformance {rank} (.*)$", output) for rank in range(processes)]
    return {"Logs": logs, "Failure": "" if outcome == OK else f"{outcome}\n{output[-3000:]}"}


def main() -> None:
    request = json.load(sys.stdin)
    os.environ.update(OMP_NUM_THREADS="1", HF_HUB_OFFLINE="1", ACCELERATE_USE_CPU="true")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    text = "".join(text for job in request["Jobs"] for text in job["Files"].values())
    with contextlib.redirect_stdout(sys.stderr):
        for word, module in PRELOAD.items():
            if word in text:
                importlib.import_module(module)
    results = [run(job["Files"], job["Processes"], job["Variables"]) for job in request["Jobs"]]
    versions = {name: importlib.metadata.version(name) for name in request["Packages"]}
    json.dump({"Results": results, "Versions": versions}, sys.stdout)


if __name__ == "__main__":
    main()
