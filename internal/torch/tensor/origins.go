package tensor

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// A symbol's Origin says how it lost its graph. It is an *event.Cut or a *Gathering, and passes to whatever is computed from the symbol.

// Gathering is the origin of the result of a gather without a backward.
type Gathering struct {
	*event.Gather
	Use *event.Operation
	// IsTerm says that a value made only from the result was added to one with a graph.
	IsTerm bool
}

func (st *State) noteGradMode(enabled guard.Guard) {
	if enabled != guard.True && st.In.Possible(st.GradEnabled) {
		st.noGradAt = st.In.Here()
	}
}

// MarkCut gives a value without a graph its origin, if one of the operands had a graph.
func (st *State) MarkCut(result *py.Symbol, name string, operands []Operand) {
	if _, gathered := result.Origin.(*Gathering); gathered {
		result.Origin = nil
	}
	if slices.ContainsFunc(operands, st.IsAttached) {
		result.Origin = &event.Cut{Operation: st.NewOperation(name, ""), Dropped: st.Producers(operands)}
	}
}

// MarkNoGrad is MarkCut for the result of a differentiable operation with grad mode off.
func (st *State) MarkNoGrad(result *py.Symbol, op *event.Operation, operands []Operand) {
	if st.In.Simplify(st.GradEnabled) == guard.True {
		return // the operands have their graphs only on other paths
	}
	for _, o := range operands {
		if !st.IsAttached(o) {
			continue
		}
		if o.Leaf != nil && o.Leaf.IsParameter {
			st.NoGradLeaf, st.NoGradClock = Base{st.Guards.All(op.Guard, o.Guard, o.RequiresGrad), o.Variable}, op.Clock
		}
		if cut, ok := result.Origin.(*event.Cut); !ok || cut.NoGradAt != st.noGradAt {
			result.Origin = &event.Cut{Operation: op, NoGradAt: st.noGradAt}
		}
	}
}

// TraceWrite gives the target of an in-place operation the taints of what is written to it.
func (st *State) TraceWrite(targets, sources []Operand, op *event.Operation) {
	for _, target := range targets {
		for _, source := range sources {
			target.Via.PerRank = target.Via.PerRank || source.Via.PerRank
			gathered, isGathered := source.Via.Origin.(*Gathering)
			switch {
			case isGathered && op.Name == "+=":
				target.Via.Origin, gathered.IsTerm = gathered, gathered.IsTerm || !st.IsAttached(source) && st.IsAttached(target)
			case op.Name == "item assignment" && st.IsAttached(source):
				target.Via.Origin = nil
			case target.Via.Origin == nil && !isGathered:
				target.Via.Origin = source.Via.Origin
			}
		}
	}
}

// NoteData links the result of .data with the tensor whose memory it shows.
func (st *State) NoteData(data, object *py.Symbol, of []Operand) {
	st.MarkCut(data, "data", of)
	ShareStateDictEntry(data, of)
	st.DataOf[data] = object
}

// MarkGathered gives the results of a gather their origin, if its input has a graph.
func (st *State) MarkGathered(name string, input py.Value, results []Operand) {
	operands := st.Contents(input)
	var origin any
	if source := st.Producers(operands); len(source) > 0 {
		gather := &event.Gather{Moment: st.Now(), Name: name, Input: source, GradEnabled: st.In.Possible(st.GradEnabled)}
		gather.Guard = st.Guards.And(gather.Guard, st.RequiresGrad(operands))
		origin = &Gathering{Gather: gather}
	}
	for _, o := range results {
		o.Via.Origin = origin
	}
}
