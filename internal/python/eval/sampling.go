package eval

import (
	"slices"

	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// sampler counts what decides how many passes a loop gets.
type sampler struct {
	// cycles counts the calls of CountCycle; cyclesInLoops those among them in loops that have ended.
	cycles, cyclesInLoops int
	// cycleAt is the number of steps at the latest cycle.
	cycleAt int
	updates int
	// cyclePlaces lists the calls that have made a cycle.
	cyclePlaces []syntax.Node

	// sampledFully holds the loops that have had a middle pass.
	sampledFully map[syntax.Node]bool
	// exactIncrements holds the latest result of each increment, if that was exact.
	exactIncrements map[*syntax.AugAssign]*py.Number
}

// CountCycle tells the interpreter that the code did what loops are examined for,
// which earns the loop around it a third pass and spares the outer ones theirs.
func (in *Interp) CountCycle() {
	in.cycles, in.cycleAt = in.cycles+1, in.steps
	if here := in.Here(); here != nil && !slices.Contains(in.cyclePlaces, here.Node) {
		in.cyclePlaces = append(in.cyclePlaces, here.Node)
	}
}

// CountUpdate tells the interpreter of a write that every item of a list may get alike, so that a few can stand for all.
func (in *Interp) CountUpdate() { in.updates++ }

// loopRun tracks one execution of a loop.
type loopRun struct {
	in    *Interp
	loop  *site.Loop
	index int
	// cycles says that the latest pass held a cycle of its own, and nests that it held a loop with one.
	cycles, nests bool
	// passSteps is the cost of the latest pass.
	passSteps int
	// updating counts the passes that were costly and held an update.
	updating int

	// The state of the run before the loop.
	before              sampler
	began               cost
	opaques, remainders int
	outer               *site.Pass
	outerBegan          int
}

func (in *Interp) beginLoop(sampled bool) loopRun {
	loop := in.loopSlab.Copy(site.Loop{Sampled: sampled, Builds: in.Building > 0, Began: in.Tick()})
	if !in.frame.isLibrary {
		loop.At = in.Here()
	}
	return loopRun{in: in, loop: loop, before: in.sampler, began: in.cost(), opaques: in.Guards.Opaques(), remainders: in.Remainders, outer: in.InPass, outerBegan: in.passBegan}
}

func (r *loopRun) pass(body func()) {
	in := r.in
	in.Spend(1)
	before, steps, counts := in.sampler, in.steps, len(in.ExactCounts)
	in.InPass, in.passBegan = in.passSlab.Copy(site.Pass{Loop: r.loop, Index: r.index, Outer: r.outer}), in.Tick()
	body()
	in.InPass, in.passBegan = r.outer, r.outerBegan
	if r.index++; r.loop.Sampled && counts < len(in.ExactCounts) {
		for _, number := range in.ExactCounts[counts:] {
			number.High = py.Unbounded
		}
		in.ExactCounts = in.ExactCounts[:counts]
	}
	r.cycles = in.cycles-before.cycles > in.cyclesInLoops-before.cyclesInLoops
	r.nests = in.cyclesInLoops > before.cyclesInLoops
	if r.passSteps = in.steps - steps; r.passSteps > 10 && in.updates > before.updates {
		r.updating++
	}
}

func (r *loopRun) end() { r.in.cyclesInLoops = r.before.cyclesInLoops + r.in.cycles - r.before.cycles }

func (r *loopRun) effort() int { return r.in.cost().minus(r.began).effort() }

func (r *loopRun) madeProgress() bool { return r.in.progress.steps > r.began.steps }

func (r *loopRun) isCostly() bool { return r.passSteps > r.in.Policy.CostlyPass }

// isIdle reports whether the loop has long done nothing of note.
func (r *loopRun) isIdle() bool {
	return min(r.effort(), r.in.effort()-r.in.progress.effort()) > r.in.Policy.Idle
}

// skipsToLastItem reports whether further passes over a known list would only repeat.
func (r *loopRun) skipsToLastItem(item py.Value) bool {
	if pair, ok := item.(*py.List); ok && len(pair.Items) > 0 {
		item = pair.Items[len(pair.Items)-1].Value
	}
	_, overUnknowns := item.(*py.Symbol)
	policy := r.in.Policy
	onlyGuesses := r.index >= policy.Short && r.in.Guards.Opaques()-r.opaques >= 2*r.index && r.effort() > 2*policy.Idle
	return r.nests && r.index >= 2 && r.isCostly() || r.cycles && r.index >= policy.CyclesPerList || r.isIdle() ||
		overUnknowns && (r.updating >= policy.UpdatesPerList || onlyGuesses)
}

// samplesTheRest reports, after the first of so many counted passes, whether a sample will do for the others.
func (r *loopRun) samplesTheRest(length int, use loopUse) bool {
	in, policy := r.in, r.in.Policy
	long := length > policy.Short
	if r.cycles || r.nests {
		return long || r.isCostly() || in.cycles > policy.ExactCycles && in.steps > policy.CostlyPass
	}
	if long && !use.indexes {
		return r.effort()*length > policy.Cheap || in.Guards.Opaques() > r.opaques || in.Remainders > r.remainders
	}
	large := in.SamplesBlocks && long || in.steps > policy.LargeRun && r.passSteps > 2*policy.Block
	return large && in.constructing > 0 && r.passSteps > policy.Block && !use.namesAttributes
}

// endsAfterFirstPass reports whether a costly first pass can stand for the whole loop: it did
// nothing of note, or the loop has had its passes in an earlier epoch and has come to no new cycle since.
func (r *loopRun) endsAfterFirstPass() bool {
	idle := !r.madeProgress() && r.effort() > r.in.Policy.IdlePass
	return idle || r.cycles && r.passSteps > r.in.Policy.CostlyPass/2 && r.in.sampledFully[r.in.frame.stmt] &&
		len(r.in.cyclePlaces) == len(r.before.cyclePlaces)
}

// takesMiddlePass reports whether a third pass can show what two cannot. Once is enough for each loop in the source.
func (r *loopRun) takesMiddlePass() bool {
	node := r.in.frame.stmt
	// A schedule can skip the first pass, and needs two more to come round twice.
	scheduled := r.in.Remainders > r.remainders && !r.nests && r.madeProgress()
	if !r.cycles && !scheduled || r.in.sampledFully[node] {
		return false
	}
	r.in.sampledFully[node] = true
	return !r.isCostly()
}

// loopUse is what a loop's body does with its variable, such that each value of it matters.
type loopUse struct{ indexes, namesAttributes bool }

// useOf examines a loop, or a comprehension, with the given target.
func useOf(target syntax.Expr, loop syntax.Node) (use loopUse) {
	variable, _ := target.(*syntax.Name)
	syntax.Inspect(loop, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subscript:
			index, _ := node.Index.(*syntax.Name)
			use.indexes = use.indexes || index != nil && variable != nil && index.ID == variable.ID
		case *syntax.Call:
			switch summary.LastName(node.Callee) {
			case "getattr", "setattr", "__getattr__", "__setattr__":
				use = loopUse{true, true}
			}
		}
		return !use.namesAttributes
	})
	return use
}
