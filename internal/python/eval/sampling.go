package eval

import (
	"gradvet/internal/site"
)

// stage is which of a sampled loop's passes is running.
type stage uint8

const (
	noStage stage = iota
	firstStage
	middleStage
	lastStage
)

const (
	// shortLoop is the longest counted loop that always runs in full.
	shortLoop = 4
	// indexingLoop is the longest that does so when it indexes something, and might skip an item otherwise.
	indexingLoop = 32
	// expensivePass is the number of steps from which a loop gets no more passes than it must.
	expensivePass = 4000
	// roundsPerList bounds the passes over a known list when each of them trains.
	roundsPerList = 8
	// exactRounds is the number of rounds after which a large program's short loops are sampled too.
	exactRounds = 8
	// blockCost is the number of steps from which a constructor's loop is taken to repeat a whole block of layers.
	blockCost = 150
	// largeRun is the number of steps from which a run builds only a sample of large blocks.
	largeRun = 12_000
)

// CountRound tells the interpreter that the code did what loops are examined for,
// which earns the loop around it a third pass and spares the outer ones theirs.
func (in *Interp) CountRound() { in.rounds++ }

// CountUpdate tells the interpreter of a write that every item of a list may get alike, so that a few can stand for all.
func (in *Interp) CountUpdate() { in.updates++ }

// loopRun tracks one execution of a loop.
type loopRun struct {
	in    *Interp
	loop  *site.Loop
	index int
	// What the latest pass did.
	trained, nested bool
	cost            int
	// updating counts the passes that were costly and wrote to tensors.
	updating     int
	remainders   int
	effortBefore int
	opaques      int

	outer                 *site.Pass
	outerBegan            int
	rounds, roundsInLoops int
}

func (in *Interp) beginLoop(sampled bool) *loopRun {
	loop := &site.Loop{Sampled: sampled, Began: in.Tick()}
	if !in.frame.isLibrary {
		loop.At = in.Here()
	}
	return &loopRun{
		in: in, loop: loop, outer: in.pass, outerBegan: in.passBegan, rounds: in.rounds, roundsInLoops: in.roundsInLoops,
		effortBefore: in.effort(), remainders: in.remainders, opaques: in.Guards.Opaques(),
	}
}

func (r *loopRun) pass(body func()) {
	in := r.in
	in.Spend(1)
	rounds, inLoops, steps, updates := in.rounds, in.roundsInLoops, in.steps, in.updates
	in.pass, in.passBegan = &site.Pass{Loop: r.loop, Index: r.index, Outer: r.outer}, in.Tick()
	body()
	in.pass, in.passBegan = r.outer, r.outerBegan
	r.index++
	r.trained = in.rounds-rounds > in.roundsInLoops-inLoops
	r.nested = in.roundsInLoops > inLoops
	if r.cost = in.steps - steps; r.cost > 10 && in.updates > updates {
		r.updating++
	}
}

// isIdle reports whether the loop has long done nothing of interest.
func (r *loopRun) isIdle() bool {
	const patience = 12_000
	return r.in.effort()-max(r.effortBefore, r.in.progressAt) > patience
}

// hasShownAll reports whether further passes over a known list would only repeat.
func (r *loopRun) hasShownAll(item Value) bool {
	if pair, ok := item.(*List); ok && len(pair.items) > 0 {
		item = pair.items[len(pair.items)-1].Value
	}
	_, overTensors := item.(*Symbol)
	return r.nested && r.index >= 2 && r.expensive() || r.trained && r.index >= roundsPerList || r.isIdle() ||
		overTensors && (r.updating >= 4 || r.onlyGuesses())
}

// onlyGuesses reports whether the loop has spent much on undecided tests of each item.
func (r *loopRun) onlyGuesses() bool {
	const patience = 24_000
	return r.index >= 4 && r.in.Guards.Opaques()-r.opaques >= 2*r.index && r.in.effort()-r.effortBefore > patience
}

// repeatsItself reports, after the first of so many counted passes, whether a sample will do for the rest.
func (r *loopRun) repeatsItself(length int64) bool {
	in := r.in
	if r.trained || r.nested {
		return length > shortLoop || r.expensive() || in.rounds > exactRounds && in.steps > expensivePass
	}
	hurried := in.SamplesBlocks && length > shortLoop || in.steps > largeRun && r.cost > 2*blockCost
	return hurried && in.constructing > 0 && r.cost > blockCost && !in.namesAttributes()
}

func (r *loopRun) end() { r.in.roundsInLoops = r.roundsInLoops + r.in.rounds - r.rounds }

// hasShownEnough reports whether a costly first pass can stand for the whole loop: it did
// nothing of interest, or the loop has had its passes in an earlier epoch.
func (r *loopRun) hasShownEnough() bool {
	const costly = 600
	idle := r.in.progressAt < r.effortBefore && r.in.effort()-r.effortBefore > costly
	return idle || r.trained && r.cost > expensivePass/2 && r.in.sampledFully[r.in.frame.stmt]
}

// deservesMiddle reports whether a third pass can show what two cannot. Once is enough for each loop in the source.
func (r *loopRun) deservesMiddle() bool {
	var node = r.in.frame.stmt
	// A schedule can skip the first pass, and needs two more to come round twice.
	scheduled := r.in.remainders > r.remainders && !r.nested && r.in.progressAt > r.effortBefore
	if !r.trained && !scheduled || r.in.sampledFully[node] {
		return false
	}
	r.in.sampledFully[node] = true
	return !r.expensive()
}

func (r *loopRun) expensive() bool { return r.cost > expensivePass }
