package analysis

import (
	"slices"
	"strconv"

	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// doubt weighs one literal that a failure needs.
func doubt(literal guard.Literal) int {
	switch literal.Kind {
	case guard.Change:
		return 3
	case guard.Environment:
		return 2
	case guard.Opaque, guard.Schedule:
		return 1
	}
	return 0
}

// conditions words what a failure needs: the settings and the environment, then the tests.
func (p *Pass) conditions(needed []guard.Literal, witness guard.Witness) (words []string) {
	var tests []guard.Literal
	for _, literal := range needed {
		if literal.Kind&(guard.Opaque|guard.Schedule) != 0 {
			tests = append(tests, literal)
		} else if said := wording(literal); said != "" && !isImplied(literal, needed) {
			words = append(words, said)
		}
	}
	return union(nil, append(words, p.testConditions(tests, witness)...))
}

func wording(literal guard.Literal) string {
	if literal.Value {
		return literal.WhenTrue
	}
	return literal.WhenFalse
}

// isImplied reports whether another literal implies this one.
func isImplied(literal guard.Literal, all []guard.Literal) bool {
	return slices.ContainsFunc(all, func(other guard.Literal) bool {
		return other.Value && (other.Implies == wording(literal) || literal.Kind == guard.Change && other.Kind == guard.Selection && other.At == literal.At)
	})
}

// testConditions gives each test once, with the value or the values that it must take.
func (p *Pass) testConditions(literals []guard.Literal, witness guard.Witness) (words []string) {
	type test struct {
		index int
		value bool
	}
	said := map[source.Span]test{}
	for _, literal := range literals {
		if literal.At.File == nil || !literal.IsGuess && p.leadsToTraining(literal, witness) {
			continue
		}
		at, value, isWritten := p.Guards.Written(literal, witness)
		earlier, known := said[at]
		switch {
		case !isWritten && literal.Kind == guard.Opaque && !literal.IsGuess:
		case !isWritten:
			words = append(words, "an unknown value in "+Quote(literal.At)+" leads there")
		case !known:
			said[at] = test{len(words), value}
			words = append(words, Quote(at)+" is "+strconv.FormatBool(value))
		case earlier.value != value:
			words[earlier.index] = Quote(at) + " is true at one time and false at another"
		}
	}
	return words
}

// isMetByAnyTraining reports whether a job that trains at all meets the conditions sooner or later.
func (p *Pass) isMetByAnyTraining(needed []guard.Literal, witness guard.Witness) bool {
	return !slices.ContainsFunc(needed, func(literal guard.Literal) bool {
		isTest := literal.Kind&(guard.Opaque|guard.Schedule) != 0
		return doubt(literal) > 0 && !literal.ByChance && (!isTest || literal.IsGuess || !p.leadsToTraining(literal, witness))
	})
}

// demand says how some backwards depend on a test.
type demand struct {
	// atoms are the evaluations of the test that they need; waived says that one of them runs without.
	atoms  []*guard.Atom
	waived bool
}

func (d demand) with(atoms []*guard.Atom) demand {
	return demand{union(d.atoms, atoms), d.waived || len(atoms) == 0}
}

// leadsToTraining reports whether there is no training unless a test goes this way, which makes it no condition of a fault
// in training. Either every backward of the run needs it, or a loop needs it anew to train in each further pass.
func (p *Pass) leadsToTraining(literal guard.Literal, witness guard.Witness) bool {
	var run demand
	first, later := map[*site.Loop]demand{}, map[*site.Loop]demand{}
	for backward := range event.Of[event.Backward](p.Log) {
		atoms, possible := p.Guards.Demands(backward.Guard, literal, witness)
		if !possible {
			continue
		}
		run = run.with(atoms)
		for pass := backward.Pass; pass != nil; pass = pass.Outer {
			if pass.Index == 0 {
				first[pass.Loop] = first[pass.Loop].with(atoms)
			} else {
				later[pass.Loop] = later[pass.Loop].with(atoms)
			}
		}
	}
	for loop, further := range later {
		all := union(slices.Clone(first[loop].atoms), further.atoms)
		if !further.waived && len(all) > len(first[loop].atoms) && slices.Contains(all, literal.Atom) {
			return true
		}
	}
	return !run.waived && len(run.atoms) > 0
}

func settingStep(at source.Span) finding.Step {
	return finding.Step{At: at, Message: "the setting that it takes"}
}

// settingSteps names the settings that a failure needs changed, and the lines of scripts and configuration files that turn it on.
func (p *Pass) settingSteps(witness guard.Witness) (steps []finding.Step) {
	for _, at := range p.Selected {
		steps = append(steps, settingStep(at))
	}
	for _, literal := range witness.Literals {
		if literal.Kind == guard.Change {
			steps = append(steps, settingStep(literal.At))
		}
	}
	const maxEnablers = 2
	limit := len(steps) + maxEnablers
	for _, atom := range witness.Enablers {
		if len(steps) < limit && !atom.IsOff {
			steps = append(steps, finding.Step{At: atom.At, Message: "sets `" + atom.Shipped + "`"})
		}
	}
	return steps
}
