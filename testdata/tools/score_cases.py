"""Score a gradvet binary on cases (see ../cases/README.md).

A bug is found when a finding of its rule's family touches an `# expect` line. A `fixed/` or `safe/`
tree is a false alarm when it gets any finding of that family. The linter sees neither the marks nor
the folder names.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from pathlib import Path

from cases import Tree, load, write_tree
from findings import Finding, Site, check, of_family, touches

MARK = re.compile(r"(?m)[ \t]*# expect[ \t]*$")


def marked_lines(tree: Tree) -> list[Site]:
    return [
        (path, number, number)
        for path, text in tree.items()
        for number, line in enumerate(text.split("\n"), 1)
        if MARK.search(line)
    ]


def lint(binary: str, tree: Tree) -> list[Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        write_tree({path: MARK.sub("", text) for path, text in tree.items()}, Path(scratch))
        return check(binary, Path(scratch))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--recall", type=float, default=1.0, help="share of bugs that must be found")
    parser.add_argument("--false-alarms", type=int, default=0, help="how many are tolerated")
    args = parser.parse_args()

    bugs = found = clean = alarms = 0
    for case in load(args.folders):
        for kind, tree in case.trees.items():
            findings = of_family(lint(args.binary, tree), case.rule)
            if kind == "bug":
                bugs += 1
                if any(touches(finding, marked_lines(tree)) for finding in findings):
                    found += 1
                else:
                    print(f"missed       {case.rule:32} {case.path}")
            else:
                clean += 1
                if findings:
                    alarms += 1
                    print(f"false alarm  {findings[0]['rule']:32} {case.path}/{kind}")
    print(f"found {found}/{bugs} bugs; false alarms on {alarms}/{clean} correct programs")
    return 0 if bugs + clean and found >= args.recall * bugs and alarms <= args.false_alarms else 1


if __name__ == "__main__":
    sys.exit(main())
