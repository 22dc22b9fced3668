"""Rank what keeps a gradvet binary from following the training steps of real projects, to choose the next work.

Obstacles are ranked by the repositories that they occur in, so that one large project does not decide.
REPO_MIRROR is as for score_repos.py.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from findings import STATES, CheckError, Report, report
from score_repos import export

Obstacle = dict[str, Any]


def best_state(result: Report) -> str:
    return min((str(step["state"]) for step in result["coverage"]), key=STATES.index, default="no step")


def rank(results: dict[str, Report], label: Callable[[Obstacle], str | None]) -> list[tuple[str, int, int, str]]:
    """List each label with its repositories, its steps and scripts, and one place; the most widespread first."""
    places = defaultdict[str, list[tuple[str, str]]](list)
    for repo, result in results.items():
        for gap in (*result["coverage"], *result["cut_short"]):
            if (obstacle := gap.get("obstacle")) and (name := label(obstacle)):
                places[name].append((repo, f"{obstacle['path']}:{obstacle['line']}"))
    rows = [(name, len({repo for repo, _ in found}), len(found), " ".join(found[0])) for name, found in places.items()]
    return sorted(rows, key=lambda row: (-row[1], -row[2], row[0]))


def kind_of(obstacle: Obstacle) -> str:
    return str(obstacle["kind"])


def subject_of(obstacle: Obstacle) -> str | None:
    return f"{obstacle['kind']} {obstacle['subject']}" if "subject" in obstacle else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("manifest", type=Path, help="a JSON list of {repo, commit}")
    parser.add_argument("--top", type=int, default=30, help="rows of each ranking (default 30)")
    parser.add_argument(
        "--reached", type=float, default=0.0, help="share of the repositories where a script must reach a step"
    )
    args = parser.parse_args()

    results, failed = {}, False
    for entry in json.loads(args.manifest.read_text()):
        try:
            result = results[entry["repo"]] = report(args.binary, export(entry["repo"], entry["commit"]))
        except CheckError as error:
            print(error)
            failed = True
            continue
        states = Counter(step["state"] for step in result["coverage"])
        counts = ", ".join(f"{states[state]} {state}" for state in STATES)
        print(f"{best_state(result):9} {entry['repo']:60} {counts}, {len(result['cut_short'])} cut short", flush=True)
    for title, label in (("kind", kind_of), ("subject", subject_of)):
        print(f"\nrepos steps {title}")
        for name, repos, steps, example in rank(results, label)[: args.top]:
            print(f"{repos:5} {steps:5} {name:50} {example}")
    best = [best_state(result) for result in results.values() if result["coverage"]]
    reached = best.count("followed") + best.count("partial")
    print(
        f"\na script reaches a step in {reached} of the {len(best)} repositories that have one, and follows one in {best.count('followed')}"
    )
    return 0 if best and reached >= args.reached * len(best) and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
