package torch

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// opaqueModule is what is known of a callable that cannot be followed. One leaf
// stands for its parameters, and use is the evidence that it has any.
type opaqueModule struct {
	weights *eval.Symbol
	// trains is the Unproven atom for "it has trainable parameters".
	trains guard.Guard
	// isModule says that it was used as only an nn.Module is.
	isModule bool
	parent   *opaqueModule
	parts    []*opaqueModule
}

func init() {
	register(map[string]native{
		"_torch.opaque_module": func(w *World, _ args) value {
			symbol := w.in.Derived()
			w.trainable(symbol)
			return symbol
		},
		// summarize(weights, inputs) is a stack of layers that is known only by its parameters.
		"_torch.summarize": func(w *World, call args) value {
			return w.summarize(w.contents(call.At(0)), w.contents(call.At(1)), w.contents(call.At(2)), call.At(1))
		},
	})
}

func (w *World) opaque(symbol *eval.Symbol) *opaqueModule {
	if module, ok := symbol.Facts.(*opaqueModule); ok {
		return module
	}
	if t := tensorOf(symbol); t != nil && t.sure || symbol.Class != nil || symbol.Path != "" {
		return nil
	}
	module := &opaqueModule{trains: w.unproven()}
	module.weights = w.parameter(args{Keywords: []eval.Keyword{{Name: "summary", Value: true}, {Name: "assumed", Value: true}}}).(*eval.Symbol)
	v := tensorOf(module.weights).own()
	v.born, v.requires = guard.True, module.trains
	symbol.Facts, symbol.NotNone = module, symbol.NotNone || symbol.Parent == nil
	return module
}

func isOpaqueModule(v value) bool {
	symbol, ok := v.(*eval.Symbol)
	if ok {
		_, ok = symbol.Facts.(*opaqueModule)
	}
	return ok
}

// trainable records the evidence that a symbol is a module with parameters.
func (w *World) trainable(symbol *eval.Symbol) *opaqueModule {
	module := w.opaque(symbol)
	if module != nil {
		module.isModule = true
		w.guards.Confirm(module.trains)
	}
	return module
}

func (w *World) submodule(parent *opaqueModule, symbol *eval.Symbol) *eval.Symbol {
	if symbol.Facts == nil && parent.isModule {
		if module := w.opaque(symbol); module != nil {
			// A part of a frozen module is frozen; whether a part has parameters at all is open.
			v := tensorOf(module.weights).own()
			v.requires = w.guards.And(v.requires, tensorOf(parent.weights).own().requires)
			module.parent, module.isModule, parent.parts = parent, true, append(parent.parts, module)
		}
	}
	return symbol
}

func (w *World) opaqueAttr(object *eval.Symbol, module *opaqueModule, name string) value {
	switch {
	case !module.isModule:
		return nil
	case name == "weight" || name == "bias":
		w.guards.Confirm(module.trains)
		return module.weights
	case name == "module":
		return object
	}
	return nil
}

// parameters lists the leaves of the module and of the parts that the program has used.
func (m *opaqueModule) parameters() []*eval.Symbol {
	all := []*eval.Symbol{m.weights}
	for _, part := range m.parts {
		all = append(all, part.parameters()...)
	}
	return all
}

// callOpaqueMethod handles the methods of nn.Module on an unknown. It returns nil for any other.
func (w *World) callOpaqueMethod(receiver *eval.Symbol, name string, call args) value {
	_, isModule := receiver.Facts.(*opaqueModule)
	switch name {
	case "parameters", "named_parameters":
		if w.trainable(receiver) != nil {
			return w.listMembers(receiver, parameters, name == "named_parameters", guard.True)
		}
	case "train", "eval":
		if len(call.Positional) > 1 || tensorOf(receiver) != nil && w.tensorness(call.At(0)) != notTensor {
			return nil
		}
		if module := w.opaque(receiver); module != nil {
			module.isModule = true
			return receiver
		}
	case "children", "named_children":
		if len(call.Positional) == 0 {
			return w.in.NewList(eval.ListKind)
		}
	case "requires_grad_":
		if isModule {
			w.moduleRequiresGrad(w.in.Prepend(receiver, call))
			return receiver
		}
	case "zero_grad":
		if isModule {
			return w.zeroGrad(eval.Positional(w.listMembers(receiver, parameters, false, guard.True)))
		}
	case "backward":
		// An engine or an optimizer wrapper that is handed the loss.
		loss := call.Get(0, "loss")
		if w.tensorness(loss) >= mayCarryGraph && (isModule || w.tensorness(receiver) < mayCarryGraph) || w.Matters(loss) {
			return w.backwardMethod(loss, args{Keywords: call.Keywords})
		}
	case "forward", "__call__":
		return w.CallUnknown(receiver, call)
	}
	if isModule && slices.Contains(placements, name) {
		return receiver
	}
	return nil
}

// CallUnknown implements eval.Library.
func (w *World) CallUnknown(callee *eval.Symbol, call args) value {
	values := call.Values()
	given := w.in.Tuple(values...)
	w.noteUnknownCall(callee, values)
	if origin := installedPath(callee); origin != "" {
		return w.callInstalled(origin, callee, given)
	}
	if !w.mentionsTensors(values) {
		return nil
	}
	if callee.Skipped && callee.Name != "forward" {
		return w.lostResult(callee.Name, w.contents(given), w.unknownRequires, values...)
	}
	if parent := callee.Parent; parent != nil {
		if module, ok := parent.Facts.(*opaqueModule); ok {
			w.submodule(module, callee)
		}
	}
	module := w.opaque(callee)
	if module == nil {
		return nil
	}
	inputs := w.contents(given)
	weights := w.operands(module.weights, false)
	// A loss function gets its graph from its inputs: only the deepest call needs parameters to explain a backward.
	fed := w.guards.Given(w.requires(inputs), w.unknownRequires, false) != guard.False
	if fed && w.guards.Proven(module.trains) == guard.False {
		weights = nil
	}
	var others []operand
	for _, part := range module.parameters()[1:] {
		others = append(others, w.operands(part, false)...)
	}
	result := w.summarize(weights, inputs, others, given)
	for _, l := range tensorOf(result).own().history {
		l.Assumed, l.Guessed = true, !module.isModule && w.guards.Proven(module.trains) == guard.False
	}
	return result
}

// mentionsTensors reports whether a call may have been given a tensor.
func (w *World) mentionsTensors(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool {
		return w.tensorness(v) != notTensor || eval.AsList(v) != nil || eval.AsDict(v) != nil
	})
}

// summarize stands for a stack of layers by one node, which saves its weights and can be run once.
// The parts are further parameters that it may use.
func (w *World) summarize(weights, inputs, parts []operand, source value) value {
	symbol := w.in.Derived(source)
	t := w.attach(symbol)
	t.permuted = true
	n := &node{Operation: w.operation("forward", ""), frees: guard.True}
	w.connect(n, weights, guard.True)
	w.connect(n, inputs, guard.True)
	w.connect(n, parts, w.unknownRequires)
	requires := w.guards.Or(w.requires(weights), w.requires(inputs))
	w.produce(t.own(), n, w.guards.Or(requires, w.guards.And(w.unknownRequires, w.requires(parts))))
	if n.live == guard.False {
		w.markUnrecorded(symbol, n.Operation, weights)
	}
	if n.live != guard.False {
		w.save(n, weights, w.guards.Not(w.in.Simplify(w.autocasting)), false)
	}
	return symbol
}

func installedPath(symbol *eval.Symbol) string {
	for ; symbol != nil; symbol = symbol.Parent {
		if symbol.Path != "" {
			return symbol.Path
		}
	}
	return ""
}

// callInstalled covers a library function that has no model.
func (w *World) callInstalled(path string, callee *eval.Symbol, given *eval.List) value {
	library, _, _ := strings.Cut(path, ".")
	switch library {
	case "math", "time", "random":
		number := w.in.Derived(given)
		number.PerRank = number.PerRank || library == "time"
		if callee.Name != "choice" && callee.Name != "sample" && callee.Name != "choices" {
			number.Class = eval.Builtin("float")
		}
		return number
	case "numpy":
		return w.callNumpy(path, given)
	}
	if !slices.ContainsFunc(given.Values(), w.holdsTensor) {
		return nil
	}
	return w.lostResult(callee.Name, w.contents(given), w.unknownRequires, given.Values()...)
}

// lostResult is the result of something unknown, through which gradients flow where the guard holds.
func (w *World) lostResult(name string, inputs []operand, flows guard.Guard, sources ...value) value {
	symbol := w.in.Derived(sources...)
	symbol.NotNone = false
	if flows != guard.True {
		symbol.PerRank, symbol.Origin = false, nil
	}
	t := w.attach(symbol)
	t.permuted = true
	n := &node{Operation: w.operation(name, ""), lost: flows != guard.True}
	w.connect(n, inputs, flows)
	w.produce(t.own(), n, w.guards.And(flows, w.requires(inputs)))
	return symbol
}

// StandIn implements eval.Library: whatever has a forward and an unknown base is a module.
func (w *World) StandIn(class *eval.Class) *eval.Class {
	module := w.class("torch.nn.Module")
	switch {
	case class.Is(module) || class.Has("backward"):
		return nil
	case class.Has("training_step") && class.Has("configure_optimizers"):
		return w.class("lightning.LightningModule")
	case class.Has("forward"):
		return module
	}
	return nil
}

// Escape implements eval.Library.
func (w *World) Escape(escaped value) {
	w.noteCallback(escaped)
}

// Matters implements eval.Library: it is so for a tensor that may have a graph.
func (w *World) Matters(v value) bool {
	if choice, ok := v.(*eval.Choice); ok {
		return slices.ContainsFunc(choice.Alternatives, func(a eval.Guarded) bool { return w.Matters(a.Value) })
	}
	t := tensorOf(v)
	return t != nil && len(t.bases) > 0 && t.own().leaf == nil && w.mayTrain(t.own().requires)
}

// mayTrain reports whether a tensor is known to have a graph on some path.
func (w *World) mayTrain(requires guard.Guard) bool {
	return w.guards.Proven(requires) != guard.False
}

func (w *World) holdsTensor(v value) bool {
	isTensor := func(v value) bool { return w.tensorness(v) >= mayCarryGraph }
	list := eval.AsList(v)
	return isTensor(v) || list != nil && slices.ContainsFunc(list.Values(), isTensor)
}

// Trains implements eval.Library.
func (w *World) Trains(code string) bool {
	return slices.ContainsFunc([]string{"backward", "optimizer", "zero_grad", "Parallel", ".train(", ".fit("}, func(word string) bool {
		return strings.Contains(code, word)
	})
}
