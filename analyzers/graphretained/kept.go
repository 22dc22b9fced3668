package graphretained

import (
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// keptGraph is a holder that has taken a tensor with a graph in two passes of a loop, and still has the first.
type keptGraph struct {
	Guard guard.Guard
	// Held is the part of Guard that says when the holder takes and keeps a value, whether or not that has a graph.
	Held          guard.Guard
	Store         *site.Store
	First, Second event.Moment
	// Summed says that the tensors are added up, rather than collected.
	Summed bool
	// IsTensor says that what is stored is a tensor, not a structure of them.
	IsTensor bool
	// Trains says that a backward ran between the two; Evaluates that a model in eval mode did;
	// Loads that some model did, on a new batch of a data loader.
	Trains, Evaluates, Loads bool
	// Differentiated says that a later backward reaches what was kept.
	Differentiated bool

	producers []event.Edge
}

// tracker follows the sums and containers that loops feed with graphs.
type tracker struct {
	guards *guard.Table
	// latest holds the last few stores to each holder in the source.
	latest map[syntax.Expr][]*event.Stored
	found  []*keptGraph
	// The clock's readings at the latest backward, batch, call of a model, and call of one in eval mode.
	backwardAt, batchAt, calledAt, evaluatedAt int
}

func keptGraphs(pass *analysis.Pass) []*keptGraph {
	t := &tracker{guards: pass.Guards, latest: map[syntax.Expr][]*event.Stored{}}
	// A backward past the end of the pass's log still shows that a graph was kept on purpose.
	for i, logged := range pass.Log.Whole().All() {
		switch e := logged.(type) {
		case *event.Stored:
			if i < len(pass.Log.All()) {
				t.store(e)
			}
		case *event.BatchLoaded:
			t.batchAt = e.Clock
		case *event.ModelCalled:
			if t.calledAt = e.Clock; e.InEvalMode {
				t.evaluatedAt = e.Clock
			}
		case *event.BackwardFinished:
			t.differentiate(e)
		}
	}
	return t.found
}

func (t *tracker) store(now *event.Stored) {
	const maxRemembered, maxFound = 8, 32
	if len(t.found) >= maxFound || !now.InContainer && !slices.ContainsFunc(now.Producers, isSum) {
		return
	}
	earlier := t.latest[now.Store.Holder]
	for _, before := range slices.Backward(earlier) {
		// The latest leaf tells a loop over batches from one over models.
		loop := site.Crossing(before.Pass, now.Pass)
		if loop == nil || !loop.Sampled || before.LatestLeaf != now.LatestLeaf {
			continue
		}
		// Graphs that were there before the loop take no more memory in a second holder.
		if !slices.ContainsFunc(now.Producers, func(e event.Edge) bool { return e.Op().Clock > loop.Began }) {
			break
		}
		if kept := t.stillHeld(before, now); kept != nil {
			if kept.Trains || kept.Evaluates || kept.Loads {
				t.found = append(t.found, kept)
			}
			break
		}
	}
	t.latest[now.Store.Holder] = append(earlier[max(0, len(earlier)+1-maxRemembered):], now)
}

// stillHeld returns the graph of an earlier store, or nil if the holder no longer has it.
func (t *tracker) stillHeld(before, now *event.Stored) *keptGraph {
	keeps := t.builtOn(now.Producers, before.Producers)
	summed := keeps != guard.False
	for _, item := range now.Items {
		if !summed && item.Value == before.Value {
			keeps = t.guards.Or(keeps, item.Guard)
		}
	}
	if keeps == guard.False {
		return nil
	}
	held := t.guards.All(keeps, before.Guard, now.Guard)
	return &keptGraph{
		Guard: t.guards.And(held, before.Producers[0].Guard), Held: held,
		Store: now.Store, First: before.Moment, Second: now.Moment, Summed: summed, IsTensor: now.IsTensor,
		Trains: t.backwardAt > before.Clock, Evaluates: t.evaluatedAt > before.Clock,
		Loads:     t.batchAt > before.Clock && t.calledAt > before.Clock,
		producers: before.Producers,
	}
}

func isSum(e event.Edge) bool {
	name := e.Op().Name
	return name == "+" || name == "+=" || name == "add" || name == "cat"
}

// builtOn returns the condition under which a sum has an earlier one among its terms, perhaps with a weight.
func (t *tracker) builtOn(sums, earlier []event.Edge) guard.Guard {
	isEarlier := func(term event.Edge) bool {
		return slices.ContainsFunc(earlier, func(e event.Edge) bool { return e.Node == term.Node && isSum(e) })
	}
	built := guard.False
	for _, sum := range sums {
		if !isSum(sum) {
			continue
		}
		for term := range sum.Next() {
			if isEarlier(term) || term.Op().Name == "*" && slices.ContainsFunc(slices.Collect(term.Next()), isEarlier) {
				built = t.guards.Or(built, t.guards.And(sum.Guard, term.Guard))
			}
		}
	}
	return built
}

func (t *tracker) differentiate(backward *event.BackwardFinished) {
	for _, kept := range t.found {
		kept.Differentiated = kept.Differentiated || backward.Ran(kept.producers) != guard.False ||
			!kept.Trains && analysis.HidesLeaves(backward, kept.Second.Clock)
	}
	if backward.Trains() {
		t.backwardAt = backward.Clock
	}
}
