package probe

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

type abandonment struct {
	*event.Probe
	guard guard.Guard
	// writer is the operation that takes the write's place, and so may read the memory.
	// It is nil while its other operands are evaluated, which see the old values in any case.
	writer *site.Site
}

type derivativeProbe struct {
	*event.Probe
	nodes []event.Edge
}

// Enable prepares the run for a trial. It must be called before any code runs.
func (st *State) Enable() {
	st.answering = true
	st.stores, st.abandoned, st.layers = map[*tensor.Storage][]event.Holder{}, map[*tensor.Storage][]*abandonment{}, map[syntax.Node]bool{}
	st.tensors.OnRead, st.dispatcher.OnOperation = st.probeRead, st.probeLayer
	st.engine.AddFinalCallback(st.probeDerivatives)
}

func probe(ask func(*State, py.Args)) core.Native[*State] {
	return func(st *State, call py.Args) py.Value {
		if st.answering && call.At(0) != nil {
			ask(st, call)
		}
		return call.At(0)
	}
}

func (st *State) answer(holds bool) *event.Probe {
	asked := &event.Probe{Site: st.In.Here(), Holds: holds}
	st.Log.Add(asked)
	return asked
}

func (st *State) always(v py.Value, holds func(py.Value) bool) bool {
	return !slices.ContainsFunc(st.In.Alternatives(v), func(a py.Guarded) bool { return !holds(a.Value) })
}

// isTensor takes the result of a known operation for a tensor too. That of an unknown module may be a tuple.
func (st *State) isTensor(v py.Value) bool {
	if likely := st.tensors.KindOf(v); likely != tensor.MayCarryGraph {
		return likely == tensor.SurelyTensor
	}
	made := st.tensors.Producers(st.tensors.Operands(v, false))
	return len(made) > 0 && !slices.ContainsFunc(made, func(e event.Edge) bool { return e.Op().Node == "" || e.Op().Assumed })
}

func isWrapper(v py.Value) bool {
	instance, ok := v.(*py.Instance)
	if ok {
		_, ok = instance.Facts.(*event.WrapperAttribute)
	}
	return ok
}

// abandon notes that a write no longer reaches the operands. Nothing may read them from now on.
func (st *State) abandon(targets []tensor.Operand, writer *site.Site) {
	asked, redirected := st.answer(true), &event.Redirected{Site: st.In.Here()}
	for _, o := range targets {
		// An optimizer holds a leaf, and code that was not seen holds what it made.
		asked.Holds = asked.Holds && o.Leaf == nil
		for _, s := range o.Storages {
			maker := tensor.Of(s.Owner.Symbol)
			asked.Holds = asked.Holds && s.Owner.Leaf == nil && maker != nil && maker.Made != nil
			st.abandoned[s.Storage] = append(st.abandoned[s.Storage], &abandonment{asked, st.Guards.All(st.In.Paths, o.Guard, s.Guard), writer})
			redirected.Holders = append(redirected.Holders, st.stores[s.Storage]...)
		}
	}
	st.Log.Add(redirected)
}

// probeRead is told of each use of a tensor.
func (st *State) probeRead(o tensor.Operand) {
	here := st.In.Here()
	for _, s := range o.Storages {
		for _, left := range st.abandoned[s.Storage] {
			if left.writer == nil && takes(here, left.Site) {
				left.writer = here
			}
			if left.Holds && left.writer != nil && !site.Same(here, left.writer) && !readsOnlyMetadata(here) && st.In.Possible(st.Guards.All(left.guard, o.Guard, s.Guard)) {
				left.Holds = false
			}
		}
	}
}

// takes reports whether a use is an expression around a probe.
func takes(use, probe *site.Site) bool {
	return use != nil && use.Stmt == probe.Stmt && use.Node.Extent().Start <= probe.Node.Extent().Start && use.Node.Extent().End > probe.Node.Extent().End
}

// readsOnlyMetadata reports whether a use of a tensor reads none of its values.
func readsOnlyMetadata(use *site.Site) bool {
	if use == nil {
		return false
	}
	node := use.Node
	if call, ok := node.(*syntax.Call); ok {
		node = call.Callee
	}
	attribute, ok := node.(*syntax.Attribute)
	return ok && event.IsMetadata(attribute.Name)
}

// probeLayer is told of the input of each operation, once that has run.
func (st *State) probeLayer(op *event.Operation, input []tensor.Operand) {
	if op.Layer != nil && op.Layer.Built != nil && st.layers[op.Layer.Built.Node] {
		st.abandon(input, &site.Site{})
	}
}

// NoteStore is told of each assignment and append.
func (st *State) NoteStore(stored, holder py.Value, store site.Store) {
	if !st.answering {
		return
	}
	for _, o := range st.tensors.KnownContents(stored) {
		for _, s := range o.Storages {
			st.stores[s.Storage] = append(st.stores[s.Storage], event.Holder{Store: st.PlaceStore(store), IsVariable: holder == nil})
		}
	}
}

func (st *State) probeDerivatives(task *autograd.GraphTask) {
	for _, asked := range st.derivatives {
		asked.Holds = asked.Holds || task.Ran(asked.nodes) != guard.False
	}
}
