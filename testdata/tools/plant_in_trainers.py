"""Plant the faults of a manifest in the main trainers of large projects, one at a time (see ../repos/README.md).

A miss is `announced` if the coverage does not call the trainer's step followed. REPO_MIRROR is as for score_repos.py.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from findings import Report, of_family, report, touches
from score_repos import export

FOUND, ANNOUNCED, UNANNOUNCED = "found", "announced", "unannounced"
Edit = dict[str, Any]
Line = tuple[int, str]  # its number before the edits, or 0 if it is new; and its text


def edited(source: str, edits: list[Edit]) -> list[Line]:
    """Each edit puts its text `before` or `after` a line, or in its place, with that line's indentation."""
    lines: list[Line] = []
    for number, line in enumerate(source.split("\n"), 1):
        indent = line[: len(line) - len(line.lstrip())]
        new = {
            where: [(0, indent + text) for edit in edits if edit.get(where) == number for text in edit["text"]]
            for where in ("before", "replace", "after")
        }
        lines += new["before"] + (new["replace"] or [(number, line)]) + new["after"]
    return lines


def judge(project: dict[str, Any], rule: str, lines: list[Line], result: Report, known: set[str]) -> str:
    """A finding counts if it is new, and touches the planted lines or the step."""
    path, step = project["file"], 1 + [number for number, _ in lines].index(project["step"])
    sites = [(path, at, at) for at, (number, _) in enumerate(lines, 1) if number == 0 or at == step]
    if any(touches(f, sites) and f["fingerprint"] not in known for f in of_family(result["findings"], rule)):
        return FOUND
    states = [s["state"] for s in result["coverage"] if (s["path"], s["line"]) == (path, step)]
    return ANNOUNCED if states and "followed" not in states else UNANNOUNCED


def try_project(binary: str, project: dict[str, Any], rules: list[str] | None) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(export(project["repo"], project["commit"]), Path(scratch) / "project"))
        known = {finding["fingerprint"] for finding in report(binary, tree, path=project["check"])["findings"]}
        file = tree / project["file"]
        source = file.read_text()
        for rule, edits in project["faults"].items():
            if rules is None or rule in rules:
                lines = edited(source, edits)
                file.write_text("\n".join(text for _, text in lines))
                yield rule, judge(project, rule, lines, report(binary, tree, path=project["check"]), known)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--only", default="", help="a part of a repository's name")
    parser.add_argument("--rules", nargs="+")
    parser.add_argument("--recall", type=float, default=0.85, help="share of the faults that must be found")
    args = parser.parse_args()

    outcomes = Counter[str]()
    for project in json.loads(args.manifest.read_text()):
        if args.only in project["repo"]:
            for rule, outcome in try_project(args.binary, project, args.rules):
                print(f"{outcome:12} {rule:26} {project['repo']}", flush=True)
                outcomes[outcome] += 1
    print(f"found {outcomes[FOUND]}/{outcomes.total()}; {outcomes[UNANNOUNCED]} of the misses unannounced")
    return 0 if outcomes and outcomes[FOUND] >= args.recall * outcomes.total() and not outcomes[UNANNOUNCED] else 1


if __name__ == "__main__":
    sys.exit(main())
