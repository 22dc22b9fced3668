package analysis

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
)

// Refusals yields the calls that PyTorch rejects for one aspect of their arguments.
func (p *Pass) Refusals(aspect event.Aspect) iter.Seq[*event.Refused] {
	return func(yield func(*event.Refused) bool) {
		for refusal := range event.Of[event.Refused](p.Log) {
			// A test may provoke the error, or run on another device than it seems to.
			if refusal.Aspect == aspect && refusal.Site != nil && !p.IsTest && !p.isPastCrash(refusal) && !yield(refusal) {
				return
			}
		}
	}
}

// FactClaim is the claim that the tensors of an operation are as a guard says, whatever unknown tests give.
// Another value of a number is no part of it, since the numbers that go with that one would change too.
func (p *Pass) FactClaim(op *event.Operation, when guard.Guard) Claim {
	g := p.Guards.Without(p.Guards.Throughout(when, op.Guard, Passing), func(atom *guard.Atom) bool { return atom.Changes == guard.Integer })
	return Claim{Guard: g, Leads: []guard.Guard{op.Guard}, Trusts: isIndependent}
}

// isIndependent rules out the conditions that often decide the tensors too, in a way that was not seen: an unknown test, or a text that could be any.
func isIndependent(literal guard.Literal, needed []guard.Literal) bool {
	isAnyText := literal.Kind == guard.Change && literal.Changes == guard.Text && !isImplied(literal, needed)
	return literal.Kind != guard.Opaque && !isAnyText
}

// ShapeClaim is FactClaim for sizes. Those depend on several settings that must go together, such as the data set and the
// number of classes, so the only change that is trusted is that of a switch which nothing sets.
func (p *Pass) ShapeClaim(op *event.Operation, when guard.Guard) Claim {
	claim := p.FactClaim(op, when)
	claim.Trusts = func(literal guard.Literal, _ []guard.Literal) bool {
		if literal.Kind == guard.Change && literal.Value {
			return literal.Changes == guard.Switch && literal.Shipped == ""
		}
		return literal.Kind&(guard.Opaque|guard.Selection) == 0
	}
	return claim
}

// ReportRefusal reports a refused call at the place to change, which is the call itself if that is nil.
// Origin words where one side got what it has, or is empty.
func (p *Pass) ReportRefusal(refusal *event.Refused, change *site.Site, help string, origin func(event.Side) string) {
	if change == nil {
		change = refusal.Site
	}
	found := finding.Finding{
		At: change.Span(), Message: Name(refusal.Operation) + " " + refusal.Problem, Help: help,
		Predicts: refusal.Raises, Evidence: Evidence(refusal.Site),
	}
	if refusal.Name == "backward" && refusal.Layer == nil {
		found.Message = "the backward " + refusal.Problem
	}
	for _, side := range refusal.Sides {
		if spelled := spellings(refusal.Aspect, side); spelled != nil {
			found.Evidence.Operands = append(found.Evidence.Operands, spelled)
		}
		if words := origin(side); words != "" {
			found.Trace = append(found.Trace, Step(side.Origin.At, "%s", words))
			// A function that builds layers gets their sizes from its caller.
			if at := side.Origin.At; refusal.Aspect == event.Shapes && at != nil && at.Caller != nil && at.Function != nil && at.Function.Class == nil &&
				!slices.Contains(refusal.Site.Stack(), at.Caller) {
				found.Trace = append(found.Trace, Step(at.Caller, "`%s` is called here", at.Function.Name))
			}
		}
	}
	for _, side := range refusal.Sides {
		if made := side.Tensor.Made; made != nil && !slices.ContainsFunc(found.Trace, func(step finding.Step) bool { return step.At == made.Span() }) {
			found.Trace = append(found.Trace, Step(made, "%s is %s", Held(side.Tensor, "this result"), side.Has))
		}
	}
	if refusal.Backward == nil {
		found.Trace = append(found.Trace, Via(refusal.Site, change, "%s raises", Name(refusal.Operation))...)
	} else {
		found.Trace = append(found.Trace, Via(refusal.Site, change, "%s takes them", Name(refusal.Operation))...)
		found.Trace = append(found.Trace, Fails(refusal.Backward, refusal.Site, "raises")...)
		operands := found.Evidence.Operands
		found.Evidence = Evidence(refusal.Backward.Site)
		found.Evidence.Operands = operands
	}
	claim := p.FactClaim(refusal.Operation, refusal.When)
	if refusal.Aspect == event.Shapes {
		// A configuration that was guessed may be another script's.
		claim, found.Speculative = p.ShapeClaim(refusal.Operation, refusal.When), len(p.Guessed) > 0
	}
	// A value that merely stands in for the user's choice need not go with the other settings.
	if len(p.Picked) > 0 && (refusal.Aspect == event.Shapes || p.ChangedSetting(claim) != "") {
		found.Speculative = true
	}
	// Few projects mean their switch for the CPU to work on a machine with a GPU.
	if slices.ContainsFunc(refusal.Sides, func(side event.Side) bool { return side.ShipsOnGPU }) && p.ChangedSetting(claim) != "" {
		found.Speculative = true
	}
	// A made-up caller knows neither the inputs nor the arguments that go together.
	found.Speculative = found.Speculative || p.Assumes != "" || refusal.MayPredate
	p.Report(claim, found)
}

// isPastCrash reports whether an earlier refusal always ends the program first. What the run shows after that is often its consequence.
func (p *Pass) isPastCrash(refusal *event.Refused) bool {
	for earlier := range event.Of[event.Refused](p.Log) {
		if earlier == refusal {
			break
		}
		crashes := p.Guards.And(earlier.Guard, earlier.When)
		if earlier.MayPredate {
			crashes = p.Guards.Sometimes(crashes, guard.Environment) // the older releases are not modelled
		}
		if earlier.Backward == nil && p.Guards.Implies(p.Guards.And(refusal.Guard, refusal.When), crashes) {
			return true
		}
	}
	return false
}

// spellings lists the words by which PyTorch's message may give what is wrong with one side. A size that is a symbol has none.
func spellings(aspect event.Aspect, side event.Side) []string {
	switch aspect {
	case event.Devices:
		if device := meta.ParseDevice(strings.TrimPrefix(side.Has, "on ")); device != 0 {
			return []string{device.String()}
		}
	case event.DTypes:
		if dtype := meta.ParseDType(side.Has); dtype != 0 {
			return []string{dtype.String(), strings.ToLower(dtype.ScalarName())}
		}
	case event.Shapes:
		if _, err := strconv.Atoi(side.Size); err == nil {
			return []string{side.Size}
		}
	}
	return nil
}
