"""Check that the tools can fail: a judge that passes everything would go unnoticed."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import agreement
import fixes
import packages
import plant_faults
import plant_in_trainers
import rank_losses
from faults import KINDS, TENSOR_KINDS, faults_in, planted
from findings import Finding, Report
from programs import generate
from shrink import shrink
from verdicts import CLEAN, ERRORS, Oracle, Verdict
from vocabulary import ACCUMULATE

TWICE = "backward-twice"


def run_cases(name: str, text: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / name).write_text(text)
        command = [sys.executable, str(Path(__file__).with_name("run_cases.py")), "--strict", str(path)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


def page(failing: str, fixed: str) -> str:
    return f"## Example\n```python\n{failing}\n```\nFixed:\n```python\n{fixed}\n```\n## Limits\n```python\n1 / 0\n```\n"


def finding(severity: str, *conditions: str) -> Finding:
    return {"rule": "stale-graph", "severity": severity, "conditions": list(conditions)}


class Runner(unittest.TestCase):
    def test_archives(self) -> None:
        spec = 'rule = "r"\nerror = "ZeroDivision"\n'
        for body, passes in (
            ("-- bug/main.py --\nimport cases\n-- bug/cases.py --\n1 / 0\n", True),
            ("-- bug/main.py --\npass\n", False),
            ("-- bug/main.py --\nraise KeyError\n", False),
            ("-- safe/main.py --\n1 / 0\n", False),
            ("-- save/main.py --\npass\n", False),
            ('needs = "torch<1"\n-- bug/main.py --\n1 / 0\n', False),
            ("procs = 2\n-- bug/main.py --\nimport os\n1 / int(os.environ['RANK'])\n", True),
        ):
            with self.subTest(body):
                self.assertEqual(run_cases("case.txtar", spec + body), passes)

    def test_pages(self) -> None:
        self.assertTrue(run_cases("page.md", page("1 / 0", "pass")))
        self.assertFalse(run_cases("page.md", page("pass", "pass")))
        self.assertTrue(run_cases("page.md", page("import torch; torch.cuda.is_available()", "pass")))
        self.assertFalse(run_cases("page.md", page("undefined", "pass")))
        self.assertFalse(run_cases("page.md", page("1 / 0", "1 / 0")))


class Agreement(unittest.TestCase):
    def test_findings(self) -> None:
        behind_flag: Verdict = {(): CLEAN, ("accum",): TWICE}
        always: Verdict = {(): TWICE}
        never: Verdict = {(): CLEAN, ("accum",): CLEAN}
        for found, verdict, want in (
            (finding("error"), always, None),
            (finding("error"), behind_flag, agreement.FALSE_ERROR),
            (finding("warning", "accum > 1"), behind_flag, None),
            (finding("warning", "accum == 1"), behind_flag, agreement.WRONG_CONDITIONS),
            (finding("warning"), behind_flag, agreement.WRONG_CONDITIONS),
            (finding("warning", "accum > 1"), never, agreement.FALSE_WARNING),
            (finding("warning", "it is trained"), never, agreement.ASSUMED),
        ):
            with self.subTest(found=found, verdict=verdict):
                self.assertEqual(agreement.judge_finding(found, verdict, [ACCUMULATE]), want)

    def test_crashes(self) -> None:
        def kinds(findings: list[Finding], verdict: Verdict) -> list[str]:
            return [one.kind for one in agreement.judge_crashes(findings, verdict)]

        self.assertEqual(kinds([finding("error")], {(): TWICE}), [])
        self.assertEqual(kinds([finding("warning")], {(): TWICE}), [agreement.UNDERSTATED])
        self.assertEqual(kinds([finding("error")], {(): "inplace-on-leaf"}), [agreement.OTHER_FAMILY])
        self.assertEqual(kinds([], {(): TWICE}), [agreement.MISSED])
        self.assertEqual(kinds([], {(): CLEAN, ("a",): TWICE}), [agreement.MISSED_WITH_FLAG])
        self.assertEqual(kinds([], {(): CLEAN, ("a",): CLEAN, ("a", "b"): TWICE}), [])

    def test_programs_repeat_and_end_in_every_way(self) -> None:
        self.assertEqual(generate("1"), generate("1"))
        oracle = Oracle(None)
        outcomes = {verdict[()] for seed in range(200) if (verdict := oracle.verdict(generate(str(seed))))}
        self.assertEqual(outcomes, {CLEAN, *ERRORS})

    def test_tensor_programs_reach_both_families(self) -> None:
        generate, errors = agreement.KINDS["tensors"]
        oracle = Oracle(None, errors)
        verdicts = (oracle.verdict(generate(str(seed))) or {} for seed in range(40))
        self.assertEqual({outcome for verdict in verdicts for outcome in verdict.values()}, {CLEAN, *errors})

    def test_shrink(self) -> None:
        source = "a = 1\nfor _ in b:\n    c = 2\n    if c:\n        needle()\n    d = 3"
        self.assertEqual(shrink(source, lambda smaller: "needle" in smaller), "needle()")


class Fixes(unittest.TestCase):
    PROGRAM = (
        "import torch\n"
        "a, b = torch.ones(2, requires_grad=True), torch.ones(2, requires_grad=True)\n"
        "torch.optim.SGD([a, b])\n"
        "y = a.exp()\n"
        "y += 1\n"
        "(y * b).sum().backward()\n"
    )

    def test_judge(self) -> None:
        for line, outcome in (
            ("y += 1", fixes.UNFIXED),
            ("y = y + 1", fixes.MENDED),
            ("y -= 1", fixes.CRASHES),
            ("y = y.detach() + 1", fixes.UNTRAINED),
        ):
            fixed = self.PROGRAM.replace("y += 1", line)
            self.assertEqual(fixes.judge(self.PROGRAM, {(): "inplace-on-saved"}, fixed), outcome)

    def test_broken(self) -> None:
        sound = self.PROGRAM.replace("y += 1", "y = y + 1")
        self.assertEqual(fixes.judge(sound, {(): CLEAN}, self.PROGRAM), fixes.BROKEN)


def place(line: int, **more: object) -> Finding:
    return {"path": "main.py", "line": line, "end_line": line, **more}


class PlantedFaults(unittest.TestCase):
    PROGRAM = """\
import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Linear(2, 2)
        self.last = nn.Linear(2, 1)
    def forward(self, x):
        x = self.first(x)
        x = torch.tanh(x)
        return self.last(x)
torch.distributed.init_process_group("gloo")
net = nn.parallel.DistributedDataParallel(Net())
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
for _ in range(3):
    optimizer.zero_grad()
    loss = net(torch.ones(2)).sum()
    loss.backward()
    optimizer.step()
assert net.module.last.bias.grad == 1, "gradients add up"
"""
    ERRORS = (
        ("loss-reused", "backward through the graph a second time"),
        ("activation-changed", "modified by an inplace operation"),
        ("activation-kept", "backward through the graph a second time"),
        ("backward-repeated", "backward through the graph a second time"),
        ("step-early", "modified by an inplace operation"),
        ("loss-detached", "does not require grad"),
        ("zero-grad-removed", "gradients add up"),
        ("layer-unused", "Expected to have finished reduction"),
    )

    def test_each_kind_fails_in_pytorch(self) -> None:
        self.assertEqual({kind for kind, _ in self.ERRORS}, set(KINDS) - set(TENSOR_KINDS))
        with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as cases:
            (main := Path(project) / "main.py").write_text(self.PROGRAM)
            (Path(cases) / "sound.txtar").write_text(
                f'rule = "r"\nerror = ""\nprocs = 2\n-- safe/main.py --\n{self.PROGRAM}'
            )
            for kind, error in self.ERRORS:
                [fault] = faults_in(main.parent, [kind])
                with planted(fault, main.parent) as (_, first, last):
                    text = main.read_text()
                self.assertIn(fault.edit.lines[-1], "\n".join(text.split("\n")[first - 1 : last]))
                spec = f'rule = "{KINDS[kind].rule}"\nerror = "{error}"\nprocs = 2\n'
                (Path(cases) / f"{kind}.txtar").write_text(f"{spec}-- bug/main.py --\n{text}")
            self.assertEqual(main.read_text(), self.PROGRAM)
            command = [sys.executable, str(Path(__file__).with_name("run_cases.py")), "--strict", cases]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertIn(f"{len(self.ERRORS) + 1} programs run, 0 not as labelled", done.stdout, done.stderr)

    # The meta device stands in for a GPU: PyTorch refuses to multiply its tensors with those of the CPU.
    TENSOR_PROGRAM = """\
import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 1)
    def forward(self, x):
        x = self.layer(x).squeeze(1)
        return x
net, device = Net(), "meta"
for weights in torch.ones(2, 3):
    weights = weights.to(device)
    loss = nn.functional.binary_cross_entropy_with_logits(net(torch.ones(3, 2)), torch.ones(3), reduction="none")
    (loss.to(device) * weights).sum().detach().requires_grad_().backward()
"""

    def test_each_tensor_kind_fails_in_pytorch(self) -> None:
        exec(self.TENSOR_PROGRAM, {})
        with tempfile.TemporaryDirectory() as project:
            (main := Path(project) / "main.py").write_text(self.TENSOR_PROGRAM)
            for kind, error in zip(TENSOR_KINDS, ("device", "cannot be multiplied", "Target size"), strict=True):
                [fault] = faults_in(main.parent, [kind])
                with planted(fault, main.parent), self.assertRaisesRegex((RuntimeError, ValueError), error):
                    exec(main.read_text(), {})

    def test_judge(self) -> None:
        hit = place(5, rule="stale-graph", fingerprint="a", assumed_caller=False)
        for findings, before, state, want in (
            ([hit], [], "followed", plant_faults.FROM_SCRIPT),
            ([hit | {"assumed_caller": True}], [], "assumed", plant_faults.NO_SCRIPT),
            ([hit], [hit], "followed", plant_faults.UNANNOUNCED),
            ([hit | place(9)], [], "followed", plant_faults.UNANNOUNCED),
            ([hit | {"rule": "inplace-on-leaf"}], [], "partial", plant_faults.MISSED),
        ):
            result = {"findings": findings, "coverage": [place(5, state=state)]}
            self.assertEqual(plant_faults.judge("loss-reused", ("main.py", 4, 5), result, before), want)


class Coverage(unittest.TestCase):
    @staticmethod
    def report(*kinds: str) -> Report:
        steps = [place(1, state="partial", obstacle=place(2, kind=kind)) for kind in kinds]
        return {"findings": [], "coverage": [place(1, state="missed"), *steps], "cut_short": []}

    def test_ranking_goes_by_repositories(self) -> None:
        results = {
            "a": self.report("budget", "budget", "budget", "guessed"),
            "b": self.report("guessed"),
            "c": self.report(),
        }
        self.assertEqual(
            [row[:3] for row in rank_losses.rank(results, rank_losses.kind_of)], [("guessed", 2, 2), ("budget", 1, 3)]
        )
        self.assertEqual(
            [rank_losses.best_state(result) for result in results.values()], ["partial", "partial", "missed"]
        )

    def test_package_that_got_worse(self) -> None:
        def count(wanted: dict[str, int], *findings: Finding) -> int:
            return len(
                list(packages.complaints({"steps_at_least": wanted}, self.report("budget") | {"findings": findings}))
            )

        self.assertEqual(count({"partial": 1, "assumed": 1}, finding("warning")), 0)
        self.assertEqual(count({"followed": 1, "assumed": 2}), 2)
        self.assertEqual(count({}, place(1) | finding("error")), 1)


class Trainers(unittest.TestCase):
    def test_a_miss_at_a_followed_step_is_unannounced(self) -> None:
        edits = [{"before": 2, "text": ["a"]}, {"replace": 3, "text": ["b"]}]
        lines = plant_in_trainers.edited("for x in y:\n    step\n    clear", edits)
        self.assertEqual(lines, [(1, "for x in y:"), (0, "    a"), (2, "    step"), (0, "    b")])

        def judge(state: str, line: int, known: set[str]) -> str:
            found = {"rule": TWICE, "path": "t.py", "line": line, "end_line": line, "fingerprint": "f"}
            result = {"findings": [found], "coverage": [{"path": "t.py", "line": 3, "state": state}]}
            return plant_in_trainers.judge({"file": "t.py", "step": 2}, TWICE, lines, result, known)

        self.assertEqual(judge("followed", 2, set()), "found")
        self.assertEqual(judge("followed", 2, {"f"}), "unannounced")
        self.assertEqual(judge("partial", 1, set()), "announced")


if __name__ == "__main__":
    unittest.main()
