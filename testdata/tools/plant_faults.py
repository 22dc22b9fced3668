"""Measure how much of real projects a gradvet binary sees, by planting one known fault at a time.

A repository's code is never run, so a fault can land in code that nothing calls, and 100% is out of reach. A fault at a training
step is `unannounced` if it is missed while the coverage calls that step followed. REPO_MIRROR is as for score_repos.py.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from faults import KINDS, TENSOR_KINDS, Fault, faults_in, planted
from findings import CheckError, Finding, Report, Site, check, of_family, report, touches
from score_repos import export

FROM_SCRIPT, NO_SCRIPT, MISSED, UNANNOUNCED, FAILED = "from a script", "no script", "missed", "unannounced", "failed"


def owns_up(result: Report, site: Site) -> bool:
    path, first, last = site
    return any(
        s["path"] == path and first <= s["line"] <= last and s["state"] != "followed" for s in result["coverage"]
    )


def judge(kind: str, site: Site, result: Report, before: list[Finding]) -> str:
    """A finding that the project had before does not count."""
    known = {finding["fingerprint"] for finding in before}
    hits = [
        f
        for f in of_family(result["findings"], KINDS[kind].rule)
        if touches(f, [site]) and f["fingerprint"] not in known
    ]
    if hits:
        return NO_SCRIPT if all(finding["assumed_caller"] for finding in hits) else FROM_SCRIPT
    return UNANNOUNCED if KINDS[kind].is_step and not owns_up(result, site) else MISSED


def try_fault(binary: str, tree: Path, fault: Fault, before: list[Finding]) -> str:
    with planted(fault, tree) as site:
        return judge(fault.kind, site, report(binary, tree), before)


def try_repo(binary: str, entry: dict[str, str], kinds: list[str], seed: int) -> Iterator[tuple[str, str]]:
    """Plant one fault of each kind that fits, and yield the kind with its outcome."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(shutil.copytree(export(entry["repo"], entry["commit"]), Path(scratch) / "project"))
        faults, before = list(faults_in(tree, kinds)), None
        for kind in sorted({fault.kind for fault in faults}):
            chooser = random.Random(f"{seed} {entry['repo']} {kind.replace('-', ' ')}")
            fault = chooser.choice([fault for fault in faults if fault.kind == kind])
            try:
                before = check(binary, tree) if before is None else before
                outcome = try_fault(binary, tree, fault, before)
            except CheckError as error:
                print(error)
                outcome = FAILED
            if outcome != FROM_SCRIPT:
                place = f"{fault.path.relative_to(tree).as_posix()}:{fault.edit.replaces.lineno}"
                print(f"{outcome:12} {kind:20} {entry['repo']} {place}", flush=True)
            yield kind, outcome


def found(outcomes: Counter[str]) -> int:
    return outcomes[FROM_SCRIPT] + outcomes[NO_SCRIPT]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("manifest", type=Path, help="a JSON list of {repo, commit}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=[kind for kind in KINDS if kind not in TENSOR_KINDS])
    parser.add_argument("--losses", type=float, default=0.0, help="share of the reused losses that must be found")
    parser.add_argument("--from-script", type=float, default=0.0, help="share of all faults that a script must show")
    parser.add_argument("--unannounced", type=int, default=sys.maxsize, help="how many are tolerated")
    args = parser.parse_args()

    outcomes = {kind: Counter[str]() for kind in KINDS}
    for entry in json.loads(args.manifest.read_text()):
        for kind, outcome in try_repo(args.binary, entry, args.kinds, args.seed):
            outcomes[kind][outcome] += 1
    total, losses = sum(outcomes.values(), Counter[str]()), outcomes["loss-reused"]
    for name, counts in (*((kind, outcomes[kind]) for kind in args.kinds), ("all", total)):
        print(
            f"{name:20} found {found(counts)}/{counts.total()}, from a script {counts[FROM_SCRIPT]}, unannounced {counts[UNANNOUNCED]}"
        )
    enough = found(losses) >= args.losses * losses.total() and total[FROM_SCRIPT] >= args.from_script * total.total()
    return 0 if total and enough and total[UNANNOUNCED] <= args.unannounced and not total[FAILED] else 1


if __name__ == "__main__":
    sys.exit(main())
