package unknown

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/precision"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// noteUnknownCall logs what a call that cannot be followed may do, and to which objects.
func (uc *Calls) noteUnknownCall(callee *py.Symbol, arguments []py.Value) {
	if callee.Parent == nil {
		uc.NoteUnknownMethod(callee.Name)
		uc.noteLoop(callee, callee.Name, arguments, true)
	}
	for _, argument := range arguments {
		uc.NoteCallback(argument)
	}
	if slices.ContainsFunc(arguments, mayHoldObjects) {
		uc.holdings.add(uc.In.LossOfCall(callee), arguments)
	}
	uc.modules.MayBeConverted(arguments)
	if uc.tensors.HasFrozen && uc.mayThaw(callee, arguments) {
		uc.tensors.NoteThawing()
	}
	reach := func() event.Reach { return uc.reach(append(slices.Clip(arguments), callee, owner(callee))...) }
	if slices.ContainsFunc(arguments, func(argument py.Value) bool { return uc.steersTraining(argument, 2) }) {
		call := &event.Unfollowed{Moment: uc.Now(), Installed: installedPath(callee) != "" || owner(callee).Foreign}
		// The project's own code has its globals too.
		if call.Installed {
			call.Reach = reach()
		}
		uc.Log.Add(call)
	} else if uc.mayRunBackward(callee, arguments) {
		uc.Log.Add(&event.Unfollowed{Moment: uc.Now(), Method: "backward"})
	}
	if uc.Wrapped && uc.In.Possible(uc.tensors.GradEnabled) {
		uc.Log.Add(uc.computation(callee, arguments, reach))
	}
}

// mayThaw reports whether an unknown callee is handed parameters, or may be a method that a module has from an unknown base.
func (uc *Calls) mayThaw(callee *py.Symbol, arguments []py.Value) bool {
	isParameter := func(item py.Guarded) bool { return tensor.IsKnownParameter(item.Value) }
	return callee.Parent == nil && callee.Path == "" || slices.ContainsFunc(arguments, func(argument py.Value) bool {
		return tensor.IsKnownParameter(argument) || slices.ContainsFunc(uc.tensors.ItemsOf(argument), isParameter)
	})
}

// mayRunBackward reports whether an unknown callee is handed a graph, and is not a library's function with another job.
func (uc *Calls) mayRunBackward(callee *py.Symbol, arguments []py.Value) bool {
	if (installedPath(callee) != "" || owner(callee).Foreign) && !strings.Contains(callee.Name, "backward") {
		return false
	}
	return slices.ContainsFunc(arguments, func(argument py.Value) bool {
		return uc.tensors.Matters(argument) ||
			slices.ContainsFunc(uc.tensors.ItemsOf(argument), func(item py.Guarded) bool { return uc.tensors.Matters(item.Value) })
	})
}

// computation says which parameters the result of an unknown call may depend on. That goes beyond
// what it was handed if the callee may be one of the project's own layers, to which the link is lost.
func (uc *Calls) computation(callee *py.Symbol, arguments []py.Value, handed func() event.Reach) *event.UnknownComputation {
	call, root := &event.UnknownComputation{Moment: uc.Now()}, owner(callee)
	switch {
	case root != callee && slices.Contains(Placements, callee.Name):
		call.Reach = event.Reach{} // it computes nothing from parameters
	case root.Called || root.Path != "" || root.Class != nil:
		call.Reach = handed() // unknown code has made it
	case root != callee && (tensor.Of(root) != nil && root.Loss == nil || !uc.mentionsTensors(arguments)):
		call.Reach = handed() // a method of data
	case root.Skipped && uc.modules.Running != nil:
		call.Reach = uc.reach(append(slices.Clip(arguments), callee, uc.modules.Running)...)
	case root == callee && uc.callsHeldItem():
		call.Reach, call.MayBeMember = handed(), true
	case root.Loss == nil:
	// An attribute without a name is missing from no instance, but from None, a container or super().
	case root.Loss.Reason == precision.Sampled, root.Loss.Reason == precision.NeverSet && root.Name == "":
		call.Reach, call.MayBeMember = handed(), true
	}
	return call
}

// callsHeldItem reports whether a module calls an item of an attribute, as in self.layers[i](x).
func (uc *Calls) callsHeldItem() bool {
	here := uc.In.Here()
	if here == nil || uc.modules.Running == nil || uc.In.InLibrary() {
		return false
	}
	if call, ok := here.Node.(*syntax.Call); ok {
		if item, ok := call.Callee.(*syntax.Subscript); ok {
			_, isAttribute := item.Object.(*syntax.Attribute)
			return isAttribute
		}
	}
	return false
}

// NoteMethod is told of each method call on a symbol.
func (uc *Calls) NoteMethod(receiver py.Value, name string, call py.Args) {
	symbol, single := receiver.(*py.Symbol)
	if !single || symbol.Class == nil {
		uc.NoteGiven(receiver, call.Values()...)
	}
	if single {
		uc.noteLoop(symbol, name, call.Values(), false)
	}
	if (name == "requires_grad_" || name == "parameters" || name == "named_parameters") && !tensor.IsKnownParameter(receiver) {
		uc.tensors.NoteThawing() // the receiver may be a part of a known module
	}
	// Any unknown but a library's own object may be the very one whose call a rule misses.
	if unfollowed := uc.NoteUnknownMethod(name); unfollowed != nil && single && !unfollowed.Lasting && owner(symbol).Foreign {
		unfollowed.Installed, unfollowed.Reach = true, uc.reach(symbol, owner(symbol))
	}
	uc.NoteTouched(receiver, name)
}

func (uc *Calls) steersTraining(v py.Value, depth int) bool {
	inner := func(part py.Guarded) bool { return uc.steersTraining(part.Value, depth-1) }
	switch v := v.(type) {
	case *py.Function:
		return true
	case *py.Method:
		return uc.steersTraining(v.Self, depth)
	case *py.Choice:
		return slices.ContainsFunc(v.Alternatives, func(a py.Guarded) bool { return uc.steersTraining(a.Value, depth) })
	case *py.List:
		items := uc.In.Live(v)
		return depth > 0 && slices.ContainsFunc(items[:min(len(items), 4)], inner)
	case *py.Instance:
		return v.Class.Has("zero_grad") || v.Class.Has("unscale_") || v.Class.Has("set_epoch") || v.Class.Has("_batch") ||
			depth > 0 && v.Class.Module != nil && !v.Class.Module.IsModel && slices.ContainsFunc(slices.Collect(uc.In.Entries(v.Attrs)), func(e heap.Entry) bool {
				return uc.steersTraining(e.Value, 0)
			})
	}
	return false
}

// NoteTouched is told of each method call on a symbol, and of each assignment to its attributes.
func (uc *Calls) NoteTouched(object py.Value, name string) {
	if uc.In.InPass != nil && !uc.In.InLibrary() && (uc.tensors.KindOf(object) == tensor.MayBeAnything || nn.IsOpaqueModule(object)) {
		uc.Log.Add(&event.UnknownTouched{Guard: uc.In.Paths, Clock: uc.In.Tick(), Name: name})
	}
}
