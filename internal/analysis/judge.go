package analysis

import (
	"cmp"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/source"
)

// Claim is what a finding rests on.
type Claim struct {
	// Guard is the condition for the failure.
	Guard guard.Guard
	// Leads are the guards of the places involved. A test that merely leads to one of them is no guess.
	Leads []guard.Guard
	// Assumes lists what else must be true, in words. Any makes the finding a warning.
	Assumes []string
	// Cause tells findings apart, if several places can stand for one fault. It defaults to the finding's place.
	Cause source.Span
	// Group, if it is not nil, gives a finding the cause of the run's first finding with an equal Group. It must be comparable.
	Group any
	// Silent says that nothing is raised.
	Silent bool
	// Trusts, if it is set, tells the conditions that a finding can rest on. One that states any other is speculative.
	Trusts func(literal guard.Literal, needed []guard.Literal) bool
}

// maxGuesses is how many opaque tests a finding may need to go its way. Two could exclude each other.
const maxGuesses = 1

// Holds reports whether a claim is strong enough to be reported.
func (p *Pass) Holds(claim Claim) bool {
	_, ok := p.explain(claim)
	return ok
}

// ChangedSetting names the setting that a claim needs changed, or is empty.
func (p *Pass) ChangedSetting(claim Claim) string {
	witness, _ := p.explain(claim)
	for _, literal := range witness.Literals {
		if literal.Kind == guard.Change {
			return literal.Setting
		}
	}
	return ""
}

func (p *Pass) explain(claim Claim) (guard.Witness, bool) {
	witness, ok := p.Guards.Explain(claim.Guard, claim.Leads...)
	if running := p.withoutFailedMoves(claim.Guard, witness); running != claim.Guard {
		witness, ok = p.Guards.Explain(running, claim.Leads...)
	}
	allowed := maxGuesses
	// A blind guess on top of a changed setting, or of another assumption, is one too many.
	changed := slices.ContainsFunc(witness.Literals, func(literal guard.Literal) bool { return literal.Kind == guard.Change })
	if witness.Blind && (changed || len(claim.Assumes) > 0) {
		allowed = 0
	}
	if p.Crashed {
		allowed += 2
	}
	return witness, ok && witness.Guesses <= allowed && (!changed || !p.ShippedOnly)
}

// withoutFailedMoves leaves out the paths on which a move to CUDA raises, if a witness assumes that there is no GPU.
func (p *Pass) withoutFailedMoves(g guard.Guard, witness guard.Witness) guard.Guard {
	if !slices.ContainsFunc(witness.Literals, isEnvironment) {
		return g
	}
	for move := range event.Of[event.GPURequired](p.Log.Whole()) {
		gpu := p.Guards.Literals(move.HasGPU)[0].Atom
		if !slices.ContainsFunc(witness.Literals, func(literal guard.Literal) bool { return literal.Atom == gpu && !literal.Value }) {
			break
		}
		g = p.Guards.Unless(g, move.Guard)
	}
	return g
}

// Report adds a finding if its claim can hold. It fills in the rule, the severity and the conditions.
func (p *Pass) Report(claim Claim, found finding.Finding) {
	if found.At.File == nil || claim.Silent && p.IsTest {
		return
	}
	witness, ok := p.explain(claim)
	if witness.Guesses > 0 || slices.ContainsFunc(witness.Literals, isEnvironment) {
		witness, ok = p.pool(&claim, cmp.Or(claim.Cause, found.At), witness, ok)
	}
	if !ok {
		p.withholdForGuesses(witness, found)
		return
	}
	found.Rule, found.AssumedCaller = p.rule, p.Assumes != ""
	judged := Judged{Finding: found, Cause: p.causeOf(claim, found), Doubt: 4 * witness.Guesses}
	needed := p.Guards.Needed(witness)
	judged.FarFetched = !p.IsScript && p.isFarFetched(needed, witness)
	for _, literal := range needed {
		judged.Doubt += doubt(literal)
		judged.NeedsLoneProcess = judged.NeedsLoneProcess || literal.Launch == guard.LoneProcess && literal.Value
		judged.NeedsLauncher = judged.NeedsLauncher || literal.Launch == guard.Launched && literal.Value
		judged.NeedsEnvironment = judged.NeedsEnvironment || literal.Kind == guard.Environment && wording(literal) != ""
	}
	judged.Speculative = found.Speculative || p.isSpeculative(claim, found.At, needed)
	if claim.Trusts != nil {
		doubtful := slices.DeleteFunc(slices.Clone(needed), func(literal guard.Literal) bool { return claim.Trusts(literal, needed) })
		judged.Speculative = judged.Speculative || len(p.conditions(doubtful, witness)) > 0
	}
	judged.Conditions = p.conditions(needed, witness)
	claim.Assumes = slices.Concat(claim.Assumes, p.pickedValues(witness), p.Guessed)
	if p.Assumes != "" {
		claim.Assumes = append(claim.Assumes, p.Assumes)
	}
	judged.Conditions = append(judged.Conditions, claim.Assumes...)
	if judged.Doubt += 2 * len(claim.Assumes); judged.Doubt == 0 && !claim.Silent {
		judged.Severity = finding.Error
	} else if p.IsJob && !claim.Silent && len(claim.Assumes) == 0 && p.isMetByAnyTraining(needed, witness) {
		judged.Severity, judged.Conditions, judged.Doubt = finding.Error, nil, 0
	}
	judged.Trace = shortTrace(p.settingSteps(witness), judged.Trace)
	p.findings = append(p.findings, judged)
}

// pickedValues words the values that stand in for refused ones, except for a setting that the witness changes itself.
func (p *Pass) pickedValues(witness guard.Witness) (words []string) {
	for _, pick := range p.Picked {
		if !slices.ContainsFunc(witness.Literals, func(l guard.Literal) bool { return l.Kind == guard.Change && l.At == pick.At }) {
			words = append(words, pick.WhenTrue)
		}
	}
	return words
}

func (p *Pass) causeOf(claim Claim, found finding.Finding) source.Span {
	own := cmp.Or(claim.Cause, found.At)
	if claim.Group == nil {
		return own
	}
	p.groups[claim.Group] = cmp.Or(p.groups[claim.Group], own)
	return p.groups[claim.Group]
}

// shortTrace drops steps without a place and repeats, and keeps the most that a trace may have.
func shortTrace(settings, trace []finding.Step) (kept []finding.Step) {
	for _, step := range slices.Concat(settings, trace) {
		if step.At.File != nil && !slices.Contains(kept, step) {
			kept = append(kept, step)
		}
	}
	for len(kept) > finding.MaxTrace {
		// The calls on the way matter least.
		at := slices.IndexFunc(kept, func(step finding.Step) bool { return step.Message == calledFromHere })
		kept = slices.Delete(kept, max(at, 0), max(at, 0)+1)
	}
	return kept
}
