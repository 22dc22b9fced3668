"""Compare gradvet with real PyTorch on random programs (see docs/testing.md)."""

from __future__ import annotations

import argparse
import ast
import itertools
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import programs
import tensor_programs
from findings import FAMILIES, CheckError, Finding, check
from shrink import shrink
from verdicts import CLEAN, ERRORS, TENSOR_ERRORS, Oracle, Verdict, flags_of, torch_version
from vocabulary import Flag

FAMILY_OF = {rule: name for rules in FAMILIES for name in rules & ERRORS.keys() for rule in rules}
FAMILY_OF |= {rule: rule for rule in TENSOR_ERRORS}
# The kinds of program, each with its writer and the errors that count.
KINDS = {"autograd": (programs.generate, ERRORS), "tensors": (tensor_programs.generate, TENSOR_ERRORS)}
FALSE_ERROR, FALSE_WARNING, BROKEN = "false error", "false warning", "internal error"
MISSED, MISSED_WITH_FLAG = "missed", "missed behind a flag"
OTHER_FAMILY, ASSUMED = "reported as another error", "warning on an assumption"
UNDERSTATED, WRONG_CONDITIONS = "warning for a sure crash", "wrong conditions"


@dataclass(frozen=True, order=True)
class Disagreement:
    kind: str
    subject: str  # a rule, or an error family

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"


def allowed_values(flag: Flag, conditions: list[str]) -> set[bool]:
    """Return whether the flag may be changed, may be left alone, or both, as far as the conditions tell."""
    text = " and ".join(conditions)
    if flag.name not in text:
        return {False, True} if conditions else {False}
    comparison = re.search(rf"{flag.name}`? *([<>]=?|[=!]=) *([\d.]+|\"\w+\"|'\w+'|True|False)", text)
    if not comparison or " or " in text:
        return {False, True}
    test = f"value {comparison[1]} {ast.literal_eval(comparison[2])!r}"
    return {bool(changed) for changed, value in enumerate(flag.values) if eval(test, {"value": value})}


def without_flags(conditions: Iterable[str], flags: list[Flag]) -> set[str]:
    return {text for text in conditions if not any(flag.name in text for flag in flags)}


def judge_finding(finding: Finding, verdict: Verdict, flags: list[Flag]) -> str | None:
    """Any crash bears a finding out, since PyTorch stops at the first fault and there may be more."""
    if finding["severity"] == "error":
        return FALSE_ERROR if verdict[()] == CLEAN else None
    if finding["rule"] not in FAMILY_OF:
        return None  # silent faults, of which a run says nothing
    crashes = [changed for changed, outcome in verdict.items() if outcome != CLEAN]
    if not crashes:
        return ASSUMED if without_flags(finding["conditions"], flags) else FALSE_WARNING
    allowed = {flag.name: allowed_values(flag, finding["conditions"]) for flag in flags}
    if any(all((name in changed) in values for name, values in allowed.items()) for changed in crashes):
        return None
    return WRONG_CONDITIONS


def judge_crashes(findings: list[Finding], verdict: Verdict) -> Iterator[Disagreement]:
    families = {FAMILY_OF.get(finding["rule"]) for finding in findings}
    sure = any(finding["severity"] == "error" for finding in findings)
    if verdict[()] == CLEAN:
        reachable = {outcome for changed, outcome in verdict.items() if len(changed) == 1} - {CLEAN}
        yield from (Disagreement(MISSED_WITH_FLAG, family) for family in reachable - families)
    elif verdict[()] not in families:
        yield Disagreement(OTHER_FAMILY if sure else MISSED, verdict[()])
    elif not sure:
        yield Disagreement(UNDERSTATED, verdict[()])


def crash_class(verdict: Verdict) -> str:
    flags = min((len(changed) for changed, outcome in verdict.items() if outcome != CLEAN), default=None)
    return {None: "never crash", 0: "crash as shipped", 1: "crash with one flag changed"}.get(flags, "need more flags")


class Comparison:
    """Asks both sides about programs."""

    def __init__(
        self, binary: str, oracle: Oracle, scratch: Path, generate: Callable[[str], str] = programs.generate
    ) -> None:
        self.binary, self.oracle, self.scratch, self.generate = binary, oracle, scratch, generate
        self.options = ("--torch-version", torch_version())

    def program(self, seed: int) -> tuple[str, Verdict]:
        """Return the seed's first program that PyTorch can judge."""
        sources = (self.generate(f"{seed}.{attempt}") for attempt in itertools.count())
        return next((source, verdict) for source in sources if (verdict := self.oracle.verdict(source)))

    def lint(self, source: str) -> list[Finding]:
        (self.scratch / "main.py").write_text(source)
        return check(self.binary, self.scratch, *self.options)

    def disagreements(self, source: str) -> set[Disagreement]:
        verdict = self.oracle.verdict(source)
        if not verdict:
            return set()
        try:
            findings = self.lint(source)
        except CheckError:
            return {Disagreement(BROKEN, "gradvet")}
        kinds = ((judge_finding(finding, verdict, flags_of(source)), finding["rule"]) for finding in findings)
        return {*judge_crashes(findings, verdict), *(Disagreement(kind, rule) for kind, rule in kinds if kind)}

    def assumptions(self, source: str) -> set[str]:
        """Return the conditions that name no flag."""
        try:
            conditions = {condition for finding in self.lint(source) for condition in finding["conditions"]}
        except CheckError:
            return set()
        return without_flags(conditions, flags_of(source))

    def show(self, seed: int, disagreement: Disagreement) -> None:
        source = self.program(seed)[0]
        assumed = self.assumptions(source)
        # With new assumptions, such as that an unused module is trained, it would be another disagreement.
        source = shrink(
            source, lambda less: disagreement in self.disagreements(less) and self.assumptions(less) <= assumed
        )
        print(f"\n# Seed {seed}, {disagreement}\n{source}")
        for changed, outcome in (self.oracle.verdict(source) or {}).items():
            print(f"# PyTorch, {'changing ' + ', '.join(changed) if changed else 'as shipped'}: {outcome}")
        try:
            for finding in self.lint(source):
                print("# gradvet: {severity} {rule}, line {line}: {message} {conditions}".format(**finding))
        except CheckError as error:
            print(f"# {error}")
        sys.stdout.flush()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--kind", choices=KINDS, default="autograd", help="which faults the programs have")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300, help="how many programs")
    parser.add_argument(
        "--show", type=int, default=1, help="programs to shrink and print for each kind of disagreement"
    )
    parser.add_argument("--only", default="", help="print only the disagreements whose name contains this")
    parser.add_argument("--verdicts", type=Path, help="a file that keeps PyTorch's verdicts between runs")
    parser.add_argument("--recall", type=float, default=0.98, help="share of the crashes that must be found")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    classes: Counter[str] = Counter()
    seeds: dict[Disagreement, list[int]] = {}
    crashes = found = 0
    with tempfile.TemporaryDirectory() as scratch:
        generate, errors = KINDS[args.kind]
        comparison = Comparison(args.binary, Oracle(args.verdicts, errors), Path(scratch), generate)
        for seed in range(args.first, args.first + args.count):
            source, verdict = comparison.program(seed)
            disagreements = comparison.disagreements(source)
            classes[crash_class(verdict)] += 1
            if any(outcome != CLEAN and len(changed) <= 1 for changed, outcome in verdict.items()):
                crashes += 1
                found += not any(one.kind in (MISSED, MISSED_WITH_FLAG, OTHER_FAMILY, BROKEN) for one in disagreements)
            for disagreement in disagreements:
                seeds.setdefault(disagreement, []).append(seed)
        for disagreement in sorted(one for one in seeds if args.only in str(one)):
            for seed in seeds[disagreement][: args.show]:
                comparison.show(seed, disagreement)

    print(f"\n{args.count} programs: " + ", ".join(f"{count} {name}" for name, count in classes.most_common()))
    print(f"found {found}/{crashes} crashes that need at most one flag")
    for disagreement, where in sorted(seeds.items()):
        print(f"{len(where):5} {disagreement} (seeds {' '.join(map(str, where[:8]))})")
    untrue = any(one.kind in (FALSE_ERROR, BROKEN) for one in seeds)
    return int(untrue or found < args.recall * crashes)


if __name__ == "__main__":
    sys.exit(main())
