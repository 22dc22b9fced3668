package eval

import (
	"slices"
)

// Most of a project's code logs, loads data or saves files: many undecided branches, and
// nothing that bears on a finding. This file holds the means of not paying for it.

// NoteProgress tells the interpreter that the code did something that bears on findings.
// Loops and calls that go on for long without that are cut short.
func (in *Interp) NoteProgress() { in.progressAt, in.errandWork = in.effort(), in.Guards.Work() }

// effort weighs the work done so far. Undecided branches cost far more than their steps show.
func (in *Interp) effort() int { return in.steps + 6*in.Guards.Work() }

// leadsToTraining reports whether a function's own text shows it to be on the way to a backward.
func (in *Interp) leadsToTraining(function *Function) bool {
	known, ok := in.onTheWay[function.Syntax]
	if !ok {
		known = in.Library.Trains(function.Body().Text())
		in.onTheWay[function.Syntax] = known
	}
	return known
}

// isWorthRunning decides whether to follow a call of a project function. Each call
// that training code makes is an errand, which may do only so much without progress.
func (in *Interp) isWorthRunning(function *Function, args Args) bool {
	const errandLimit = 5000
	if function.Module.IsModel {
		return true
	}
	if caller := in.frame; caller.function == nil || !caller.isLibrary && in.leadsToTraining(caller.function) || in.leadsToTraining(function) {
		in.errandWork = in.Guards.Work()
	}
	if in.Guards.Work()-in.errandWork > errandLimit {
		return false
	}
	// A look-up by another name may well succeed.
	const lookUps = 4
	wasted := in.wasteful[function.Syntax]
	return wasted == 0 || wasted < lookUps && slices.ContainsFunc(args.Values(), isName)
}

// runThriftily runs a frame, and remembers a function that proves not to be worth running again.
func (in *Interp) runThriftily(f *frame) Value {
	const wastedWork, wastedTests = 400, 2
	work, opaques, effort := in.Guards.Work(), in.Guards.Opaques(), in.effort()
	result := in.runFrame(f)
	if !f.isLibrary && in.progressAt < effort && in.Guards.Work()-work > wastedWork && in.Guards.Opaques()-opaques > wastedTests && !in.tellsMuch(result) {
		in.wasteful[f.function.Syntax]++
	}
	return result
}

// tellsMuch reports whether a result is more than an unknown would be.
func (in *Interp) tellsMuch(result Value) bool {
	return slices.ContainsFunc(in.Alternatives(result), func(a Guarded) bool {
		symbol, unknown := a.Value.(*Symbol)
		return unknown && symbol.NotEmpty || !unknown && !isPlainData(a.Value) && AsList(a.Value) == nil
	})
}

// isName reports whether a value is a known string, by which a function may look something up.
func isName(value Value) bool {
	_, unknown := value.(*Symbol)
	return !unknown && ClassOf(value) == strClass
}
