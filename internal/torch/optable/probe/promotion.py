"""Observe which dtypes one form of an operation takes, and which it gives."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import torch
from measure import REFUSALS, Arguments, Variant, evaluate, tensors_in
from samples import Form

DTYPES = (torch.bool, torch.uint8, torch.int32, torch.int64, torch.half, torch.bfloat16, torch.float32, torch.float64)
NUMBERS = (bool, int, float)
ABOUT_DTYPES = re.compile(r"type|bool|floating|integral|\blong\b", re.IGNORECASE)
# Another device may have the kernel, and another number may fit.
INCIDENTAL = re.compile(
    r"not implemented|on CPU|MKL FFT|(unsupported|not support|low precision).*(Half|BFloat16)|overflow|out of bounds",
    re.IGNORECASE,
)
Kind: TypeAlias = torch.dtype | type


@dataclass(frozen=True)
class Outcome:
    """The dtypes of a call's results, or its error. With neither, the call says nothing."""

    results: str = ""
    error: str = ""
    in_backward: bool = False


@dataclass
class Operand:
    """What an operation makes of one parameter's dtype, beside the lead's."""

    role: str
    cells: list[list[Outcome]]  # by the lead's dtype, then by its own or by the kind of number


@dataclass
class Typing:
    """One line of the table."""

    lead: str
    uniform: list[Outcome]  # by the dtype that all operands share
    operands: dict[str, Operand] = field(default_factory=dict)
    autocast: dict[str, str] = field(default_factory=dict)


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def cast(value: Any, kind: Kind) -> Any:
    """Convert a number or tensors. Fractions round up, so that no divisor becomes zero."""
    if isinstance(value, list | tuple):
        return type(value)(cast(member, kind) for member in value)
    if not isinstance(value, torch.Tensor):
        if isinstance(kind, torch.dtype):
            kind = float if kind.is_floating_point else bool if kind == torch.bool else int
        return kind(value) or kind(value != 0)
    if isinstance(kind, type):
        return kind(1)
    return (value.ceil() if value.is_floating_point() and not kind.is_floating_point else value).to(kind, copy=True)


def is_about_dtypes(error: Exception) -> bool:
    if isinstance(error, TypeError | AttributeError):  # a number stands where only a tensor can
        return False
    return bool(ABOUT_DTYPES.search(str(error))) and not INCIDENTAL.search(str(error))


def attempt(form: Form, arguments: Arguments, trained: str | None = None) -> Outcome:
    """Call the operation. If an argument is to be trained, run the backward too."""
    returned = ""
    try:
        if trained:
            arguments[trained].requires_grad_()
        results = tensors_in(form.call(arguments))
        names = [name_of(result.dtype) for result in results]
        returned = "+".join(names[:1] if len(set(names)) == 1 else names)
        if trained:
            results[0].sum().backward()  # type: ignore[no-untyped-call]
    except (*REFUSALS, AttributeError) as error:
        if is_about_dtypes(error):
            message = str(error).partition("\n")[0]
            # Releases differ on whether this class or its base is raised.
            raised = "RuntimeError" if isinstance(error, RuntimeError) else type(error).__name__
            return Outcome(returned, f"{raised}: {message}", in_backward=bool(returned))
    return Outcome(returned)


def agreed(outcomes: list[Outcome]) -> Outcome:
    """Keep an error only if every call raises one, and results only if they never differ."""
    results = {outcome.results for outcome in outcomes} - {""}
    common = results.pop() if len(results) == 1 else ""
    if outcomes and all(outcome.error for outcome in outcomes):
        weakest = max(outcomes, key=lambda outcome: outcome.in_backward)
        return Outcome(common, weakest.error, weakest.in_backward)
    return Outcome(common)


class Prober:
    """Varies the dtypes in the samples of one form."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.samples = list({self.signature(sample): sample for sample in reversed([*self.accepted()])}.values())[::-1]
        first = self.samples[0] if self.samples else {}
        tensors = [name for name, value in first.items() if tensors_in(value)]
        # The lead is the first tensor that is no index and no mask.
        self.lead = next((name for name in tensors if tensors_in(first[name])[0].is_floating_point()), "")
        self.lead = self.lead or next(iter(tensors), "")
        self.samples = [sample for sample in self.samples if self.is_plain(sample.get(self.lead))]
        # The dtypes are varied here, so a sample with integers in the place of data adds nothing.
        data = [name for name in tensors if self.samples and self.follows(first, name)]
        self.samples = [
            s for s in self.samples if all(self.follows(s, name) for name in data if tensors_in(s.get(name)))
        ]
        self.numbers = {name for sample in self.samples for name in sample if self.is_operand(sample, name)}

    def accepted(self) -> Iterator[Arguments]:
        for sample in self.form.samples:
            for rank in (2, 3, 4, 1):
                try:
                    arguments = evaluate(sample, Variant(rank))
                    self.form.call(self.copied(arguments))
                except REFUSALS:
                    continue
                yield arguments
                break

    @staticmethod
    def copied(sample: Arguments) -> Arguments:
        return {name: cast(v, tensors_in(v)[0].dtype) if Prober.is_plain(v) else v for name, v in sample.items()}

    @staticmethod
    def is_plain(value: Any) -> bool:
        return bool(tensors_in(value)) and not tensors_in(value)[0].is_complex()

    @staticmethod
    def signature(sample: Arguments) -> str:
        """Tell the samples apart that may differ in their dtypes."""

        def part(value: Any) -> object:
            if tensors_in(value):
                return [(tensor.dtype, tensor.dim() == 0) for tensor in tensors_in(value)]
            return type(value) in NUMBERS or value

        return repr({name: part(value) for name, value in sample.items() if name not in ("dim", "keepdim")})

    def is_operand(self, sample: Arguments, name: str) -> bool:
        """Tell whether a number's type has a bearing on the result."""
        if type(sample[name]) not in NUMBERS:
            return False
        for lead in (torch.int64, torch.bool):
            given = [self.cast_tensors(sample, lead) | {name: cast(sample[name], kind)} for kind in NUMBERS]
            if len({(o.results, bool(o.error)) for o in (attempt(self.form, g) for g in given)} - {("", False)}) > 1:
                return True
        return False

    def follows(self, sample: Arguments, name: str) -> bool:
        """Tell whether an argument is data, as the lead is."""
        own, lead = tensors_in(sample[name]), tensors_in(sample[self.lead])[0]
        return bool(own) and (own[0].dtype == lead.dtype or own[0].is_floating_point())

    def cast_tensors(self, sample: Arguments, dtype: torch.dtype) -> Arguments:
        return {name: cast(value, dtype) if self.follows(sample, name) else value for name, value in sample.items()}

    def uniform(self, sample: Arguments, dtype: torch.dtype) -> Arguments:
        numbers = {name: cast(v, dtype) for name, v in sample.items() if self.has_number(sample, name)}
        return self.cast_tensors(sample, dtype) | numbers

    def mixed(self, sample: Arguments, name: str, lead: torch.dtype, own: Kind, rest: torch.dtype) -> Arguments:
        """Give the lead one dtype, the named argument another, and the rest a third."""
        given = self.uniform(sample, rest) | {self.lead: cast(sample[self.lead], lead)}
        if name == self.lead:
            return given | {name: given[name][:1] + cast(sample[name][1:], own)}
        return given | {name: cast(sample[name], own)}

    def samples_with(self, name: str) -> list[Arguments]:
        """Return the samples in which a parameter is an operand, with one in which it has no dimensions."""
        if name == self.lead:
            return [sample for sample in self.samples if len(tensors_in(sample[name])) > 1]
        found = [s for s in self.samples if self.is_plain(s.get(name)) or self.has_number(s, name)]
        tensors = [sample for sample in found if isinstance(sample[name], torch.Tensor)]
        if tensors and all(sample[name].dim() for sample in tensors):
            scalar = tensors[0] | {name: tensors[0][name].flatten()[0]}
            found += [scalar] * bool(attempt(self.form, self.copied(scalar)).results)
        return found

    def has_number(self, sample: Arguments, name: str) -> bool:
        return name in self.numbers and type(sample.get(name)) in NUMBERS

    def is_loss(self) -> bool:
        return "reduction" in self.form.params

    def cell(self, sample: Arguments, name: str, lead: torch.dtype, own: Kind) -> tuple[Outcome, Arguments]:
        trained = self.lead if self.is_loss() and lead.is_floating_point else None
        given = self.mixed(sample, name, lead, own, lead)
        outcome = attempt(self.form, given, trained)
        if outcome.error and isinstance(own, torch.dtype) and sum(self.follows(sample, other) for other in sample) > 2:
            # The others may have to agree with this one rather than with the lead.
            outcome = agreed([attempt(self.form, self.mixed(sample, name, lead, own, own), trained), outcome])
        return outcome, given

    def operand(self, name: str, samples: list[Arguments], uniform: dict[torch.dtype, Outcome]) -> Operand:
        roles = ["equals", "free", "promotes", "widens"]
        if not all(self.follows(sample, name) for sample in samples):
            roles.remove("equals")
        cells = []
        for lead in DTYPES:
            row = []
            for own in (*DTYPES, *NUMBERS):
                outcomes = []
                for sample in samples:
                    if isinstance(own, torch.dtype) and not tensors_in(sample[name]):
                        continue
                    if isinstance(own, type) and isinstance(sample[name], list | tuple):
                        continue
                    outcome, given = self.cell(sample, name, lead, own)
                    outcomes.append(outcome)
                    if outcome.results:
                        common = self.common_dtypes(given, name)
                        roles = [
                            role
                            for role in roles
                            if common[role] and uniform.get(common[role], Outcome()).results in ("", outcome.results)
                        ]
                row.append(agreed(outcomes))
            cells.append(row)
        return Operand(next(iter(roles), "unknown"), cells)

    def common_dtypes(self, given: Arguments, name: str) -> dict[str, Any]:
        """Return the dtype that each role would have the operation work in."""
        lead, own = tensors_in(given[self.lead])[0], (tensors_in(given[name]) or [given[name]])[-1]
        promoted = torch.result_type(lead, own)
        if not isinstance(own, torch.Tensor):
            return {"equals": None, "free": lead.dtype, "promotes": promoted, "widens": promoted}
        return {
            "equals": lead.dtype if own.dtype == lead.dtype else None,
            "free": lead.dtype,
            "promotes": promoted,
            "widens": torch.promote_types(lead.dtype, own.dtype),
        }

    def typing(self) -> Typing:
        uniform = {
            dtype: agreed([attempt(self.form, self.uniform(s, dtype)) for s in self.samples]) for dtype in DTYPES
        }
        found = Typing(self.lead, list(uniform.values()))
        for name in self.form.params:
            if samples := self.samples_with(name):
                found.operands[name] = self.operand(name, samples, uniform)
        return found
