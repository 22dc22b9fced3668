package torch

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// probes answers the questions that the trial of a fix asks through the module _probe.
// Each of its functions returns its first argument.
type probes struct {
	holders map[*storage][]event.Holder
	// abandoned is the memory that a redirected write no longer changes.
	abandoned map[*storage][]*abandonment
	// layers are the constructor calls of the layers that no longer work in place.
	layers      map[syntax.Node]bool
	derivatives []derivativeProbe
}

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

// AnswerProbes prepares the run for a trial. It must be called before any code runs.
func (w *World) AnswerProbes() {
	w.probes = &probes{holders: map[*storage][]event.Holder{}, abandoned: map[*storage][]*abandonment{}, layers: map[syntax.Node]bool{}}
	w.onRead, w.onOperation = w.probeRead, w.probeLayer
	w.callbacks = append(w.callbacks, w.probeDerivatives)
}

func init() {
	register(map[string]native{
		"_probe.tensor": probe(func(w *World, call args) { w.answer(w.always(call.At(0), w.isTensor)) }),
		// means(value, dotted) asks whether the value is that part of a library.
		"_probe.means": probe(func(w *World, call args) {
			meant := w.in.Installed(w.text(call.At(1)))
			w.answer(w.always(call.At(0), func(v value) bool { return v == meant }))
		}),
		"_probe.wrapper": probe(func(w *World, call args) { w.answer(w.always(call.At(0), isWrapper)) }),
		"_probe.abandoned": probe(func(w *World, call args) {
			if w.answer(w.always(call.At(0), w.isTensor)).Holds {
				w.abandon(w.operands(call.At(0), false), nil)
			}
		}),
		"_probe.abandoning": probe(func(w *World, _ args) {
			if call, ok := w.in.Here().Node.(*syntax.Call); ok && len(call.Args) > 0 {
				w.probes.layers[call.Args[0].Value] = true
			}
		}),
		"_probe.differentiated": probe(func(w *World, call args) {
			asked := w.answer(false)
			asked.Once = true
			w.probes.derivatives = append(w.probes.derivatives, derivativeProbe{asked, w.producers(w.contents(call.At(0)))})
		}),
	})
}

func probe(ask func(*World, args)) native {
	return func(w *World, call args) value {
		if w.probes != nil && call.At(0) != nil {
			ask(w, call)
		}
		return call.At(0)
	}
}

func (w *World) answer(holds bool) *event.Probe {
	asked := &event.Probe{Site: w.in.Here(), Holds: holds}
	w.Log.Add(asked)
	return asked
}

func (w *World) always(v value, holds func(value) bool) bool {
	return !slices.ContainsFunc(w.in.Alternatives(v), func(a eval.Guarded) bool { return !holds(a.Value) })
}

// isTensor takes the result of a known operation for a tensor too. That of an unknown module may be a tuple.
func (w *World) isTensor(v value) bool {
	if likely := w.tensorness(v); likely != mayCarryGraph {
		return likely == surelyTensor
	}
	made := w.producers(w.operands(v, false))
	return len(made) > 0 && !slices.ContainsFunc(made, func(e event.Edge) bool { return e.Op().Node == "" || e.Op().Assumed })
}

func isWrapper(v value) bool {
	instance, ok := v.(*eval.Instance)
	if ok {
		_, ok = instance.Facts.(*event.WrapperAttribute)
	}
	return ok
}

// abandon notes that a write no longer reaches the operands. Nothing may read them from now on.
func (w *World) abandon(targets []operand, writer *site.Site) {
	asked, redirected := w.answer(true), &event.Redirected{Site: w.in.Here()}
	for _, o := range targets {
		// An optimizer holds a leaf, and code that was not seen holds what it made.
		asked.Holds = asked.Holds && o.leaf == nil
		for _, s := range o.storages {
			maker := tensorOf(s.owner.symbol)
			asked.Holds = asked.Holds && s.owner.leaf == nil && maker != nil && maker.made != nil
			w.probes.abandoned[s.storage] = append(w.probes.abandoned[s.storage], &abandonment{asked, w.guards.All(w.in.Path(), o.guard, s.guard), writer})
			redirected.Holders = append(redirected.Holders, w.probes.holders[s.storage]...)
		}
	}
	w.Log.Add(redirected)
}

// probeRead is told of each use of a tensor.
func (w *World) probeRead(o operand) {
	here := w.in.Here()
	for _, s := range o.storages {
		for _, left := range w.probes.abandoned[s.storage] {
			if left.writer == nil && takes(here, left.Site) {
				left.writer = here
			}
			if left.Holds && left.writer != nil && !site.Same(here, left.writer) && !asksForForm(here) && w.in.Possible(w.guards.All(left.guard, o.guard, s.guard)) {
				left.Holds = false
			}
		}
	}
}

// takes reports whether a use is an expression around a probe.
func takes(use, probe *site.Site) bool {
	return use != nil && use.Stmt == probe.Stmt && use.Node.Extent().Start <= probe.Node.Extent().Start && use.Node.Extent().End > probe.Node.Extent().End
}

// asksForForm reports whether a use of a tensor reads none of its values.
func asksForForm(use *site.Site) bool {
	if use == nil {
		return false
	}
	node := use.Node
	if call, ok := node.(*syntax.Call); ok {
		node = call.Callee
	}
	attribute, ok := node.(*syntax.Attribute)
	return ok && event.IsForm(attribute.Name)
}

// probeLayer is told of the input of each operation, once that has run.
func (w *World) probeLayer(op *event.Operation, input []operand) {
	if op.Layer != nil && op.Layer.Built != nil && w.probes.layers[op.Layer.Built.Node] {
		w.abandon(input, &site.Site{})
	}
}

func (w *World) probeStore(stored, holder value, store site.Store) {
	for _, o := range w.knownContents(stored) {
		for _, s := range o.storages {
			w.probes.holders[s.storage] = append(w.probes.holders[s.storage], event.Holder{Store: w.placed(store), IsVariable: holder == nil})
		}
	}
}

func (w *World) probeDerivatives(task *walk) {
	for _, asked := range w.probes.derivatives {
		asked.Holds = asked.Holds || task.Ran(asked.nodes) != guard.False
	}
}
