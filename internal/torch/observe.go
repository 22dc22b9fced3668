package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

func init() {
	register(map[string]native{
		// unfollowed(method) stands for a library's code that may call the method at any later time.
		"_torch.unfollowed": func(w *World, call args) value {
			w.Log.Add(&event.Unfollowed{Moment: w.moment(), Method: w.text(call.At(0)), Lasting: true})
			return eval.None
		},
		"_torch.call_later": func(w *World, call args) value {
			w.noteCallback(call.At(0))
			return eval.None
		},
	})
}

// Stores implements eval.Observer.
func (w *World) Stores(stored, holder value, store site.Store) {
	if w.probes != nil {
		w.probeStore(stored, holder, store)
	}
	if module, ok := holder.(*eval.Instance); ok {
		w.noteAttribute(module, stored, store)
	}
	w.noteStored(stored, holder, store)
}

// RunsAhead implements eval.Observer. What is saved too early would seem to be changed by the writes in between.
func (w *World) RunsAhead(body func()) {
	outer := w.recomputing
	w.recomputing = true
	body()
	w.recomputing = outer
}

// placed gives a store the running statement as its place.
func (w *World) placed(store site.Store) *site.Store {
	at := *w.in.Here()
	if _, inLoopHeader := at.Stmt.(*syntax.For); !inLoopHeader {
		at.Node = at.Stmt
	}
	store.At = &at
	return &store
}

// watchedMethods are those whose absence a rule reports.
var watchedMethods = []string{"zero_grad", "step", "train", "set_epoch", "unscale_", "update"}

// noteUnknownMethod logs a call of a method of something unknown, if it may be one that a rule misses.
func (w *World) noteUnknownMethod(name string) {
	switch {
	case slices.Contains(watchedMethods, name):
		w.Log.Add(&event.Unfollowed{Moment: w.moment(), Method: name})
	case strings.Contains(name, "zero_") && strings.HasPrefix(name, "_foreach"):
		w.Log.Add(&event.Unfollowed{Moment: w.moment(), Method: "zero_grad"})
	case strings.HasPrefix(name, "register_") && (strings.Contains(name, "_step_") || strings.Contains(name, "_accumulate_")):
		w.Log.Add(&event.Unfollowed{Moment: w.moment(), Lasting: true})
	}
}

func (w *World) noteTouched(object value, name string) {
	if w.in.Pass() != nil && !w.in.InLibrary() && (w.tensorness(object) == anything || isOpaqueModule(object)) {
		w.Log.Add(&event.UnknownTouched{Clock: w.in.Tick(), Name: name})
	}
}

func (w *World) noteCallback(callback value) {
	if _, isClass := callback.(*eval.Class); isClass {
		return
	}
	if function, _ := eval.Underlying(callback); function != nil && !function.Module.IsModel {
		w.Log.Add(&event.Callback{Definition: &site.Site{File: function.Body().File, Node: function.Syntax, Function: function.Syntax}})
	}
}

// noteUnknownCall logs a call that cannot be followed, if it can reach a model, an optimizer or a loader.
func (w *World) noteUnknownCall(callee *eval.Symbol, arguments []value) {
	if callee.Parent == nil {
		w.noteUnknownMethod(callee.Name)
	}
	for _, argument := range arguments {
		w.noteCallback(argument)
	}
	if slices.ContainsFunc(arguments, func(argument value) bool { return w.steersTraining(argument, 2) }) {
		w.handedAt = w.in.Tick()
		w.Log.Add(&event.Unfollowed{Moment: w.moment()})
	}
}

func (w *World) steersTraining(v value, depth int) bool {
	inner := func(part eval.Guarded) bool { return w.steersTraining(part.Value, depth-1) }
	switch v := v.(type) {
	case *eval.Function:
		return true
	case *eval.Method:
		return w.steersTraining(v.Self, depth)
	case *eval.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a eval.Guarded) bool { return w.steersTraining(a.Value, depth) })
	case *eval.List:
		items := w.in.Live(v)
		return depth > 0 && slices.ContainsFunc(items[:min(len(items), 4)], inner)
	case *eval.Instance:
		return v.Class.Has("zero_grad") || v.Class.Has("unscale_") || v.Class.Has("set_epoch") || v.Class.Has("_batch") ||
			depth > 0 && v.Class.Module != nil && !v.Class.Module.IsModel && slices.ContainsFunc(slices.Collect(w.in.Entries(v.Attrs)), func(e eval.Entry) bool {
				return w.steersTraining(e.Value, 0)
			})
	}
	return false
}
