package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/site"
	"gradvet/internal/torch/optable"
)

// origins tracks how values lost their graphs. A symbol's Origin is an *event.Cut or a *gathering,
// and passes to whatever is computed from the symbol.
type origins struct {
	// unrecordedAt is where recording was last turned off.
	unrecordedAt *site.Site
	// unrecordedLeaf is the latest trainable leaf that an operation used while recording was off.
	unrecordedLeaf  base
	unrecordedClock int
	// data maps the result of .data to the tensor that it shows.
	data map[*eval.Symbol]*eval.Symbol
}

// gathering is the origin of the result of a gather without a backward.
type gathering struct {
	*event.Gather
	use *event.Operation
	// isTerm says that a value made only from the result was added to one with a graph.
	isTerm bool
}

func (w *World) noteRecording(enabled guard.Guard) {
	if enabled != guard.True && w.in.Possible(w.recording) {
		w.origins.unrecordedAt = w.in.Here()
	}
}

func (w *World) isAttached(o operand) bool {
	return o.requires != guard.False && o.requires != w.unknownRequires
}

// markCut gives a value without a graph its origin, if one of the operands had a graph.
func (w *World) markCut(result *eval.Symbol, name string, operands []operand) {
	if _, gathered := result.Origin.(*gathering); gathered {
		result.Origin = nil
	}
	if slices.ContainsFunc(operands, w.isAttached) {
		result.Origin = &event.Cut{Operation: w.operation(name, "")}
	}
}

// Converts implements eval.Observer.
func (w *World) Converts(number *eval.Symbol, from value) {
	w.markCut(number, number.Class.Name, w.knownContents(from))
}

// markUnrecorded is markCut for the result of a differentiable operation while recording is off.
func (w *World) markUnrecorded(result *eval.Symbol, op *event.Operation, operands []operand) {
	for _, o := range operands {
		if !w.isAttached(o) {
			continue
		}
		if o.leaf != nil && o.leaf.IsParameter {
			w.origins.unrecordedLeaf, w.origins.unrecordedClock = base{w.guards.All(op.Guard, o.guard, o.requires), o.variable}, op.Clock
		}
		if cut, ok := result.Origin.(*event.Cut); !ok || cut.Unrecorded != w.origins.unrecordedAt {
			result.Origin = &event.Cut{Operation: op, Unrecorded: w.origins.unrecordedAt}
		}
	}
}

// trace gives an operation's result the taints of its operands, and notices where a graph ends.
func (a *application) trace(result *eval.Symbol, n *node, kind optable.Result, operands []operand) {
	var gathered *gathering
	alone := false
	for _, o := range operands {
		result.PerRank = result.PerRank || o.via.PerRank
		if result.Batch == nil {
			result.Batch = o.via.Batch
		}
		if from, ok := o.via.Origin.(*gathering); ok {
			gathered, alone = from, alone || !a.isAttached(o)
		}
	}
	result.PerRank = result.PerRank || a.cluster.seedsDiffer && slices.Contains(randomFactories, n.Name)
	switch {
	case !kind.Differentiable:
		a.markCutOf(result, n.Name, operands)
	case gathered != nil:
		a.traceGathered(result, n, gathered, alone)
	case n.live == guard.False:
		a.markUnrecorded(result, n.Operation, operands)
	}
}

var randomFactories = []string{"rand", "randn", "randint", "randperm", "rand_like", "randn_like", "normal", "bernoulli", "multinomial"}

// markCutOf tells the operations that keep their input's values from those that only take its shape.
func (a *application) markCutOf(result *eval.Symbol, name string, operands []operand) {
	switch {
	case strings.HasPrefix(name, "new_") && name != "new_tensor", strings.HasSuffix(name, "_like"):
		result.Origin, result.PerRank = nil, a.cluster.seedsDiffer && slices.Contains(randomFactories, name)
	case name == "tensor":
		a.markCut(result, "torch.tensor", a.contents(a.call.Get(0, "data")))
	default:
		a.markCut(result, name, operands)
	}
}

func (a *application) traceGathered(result *eval.Symbol, n *node, gathered *gathering, alone bool) {
	if result.Origin = gathered; gathered.use == nil {
		gathered.use = n.Operation
	}
	if n.live == guard.False || !alone {
		return
	}
	switch n.Name {
	case "cat", "concat", "concatenate", "stack", "vstack":
		result.Origin = nil // the local shard has been put back
	case "+":
		gathered.isTerm = true
	}
}

// plain is an operation whose result is no tensor.
func (a *application) plain() value {
	result, name := a.in.Derived(a.call.Positional...), shortName(a.op)
	switch name {
	case "numpy":
		if a.flag(a.call.Named("force"), guard.False) == guard.False {
			a.checkConversion("", a.call.At(0))
		}
		fallthrough
	case "tolist":
		a.markCut(result, name, a.inputs[0])
	case "equal", "allclose":
	default:
		result.PerRank, result.Origin = false, nil // a size or a property
	}
	return result
}

// noteConversion notices the conversions that return their input as it is, on a CPU in single precision.
func (w *World) noteConversion(result *eval.Symbol, t *tensor, name string, of []operand) {
	t.isSelf = name == "cpu" || name == "float" || name == "contiguous"
	if name == "cpu" && !w.cluster.usesDevice {
		shareSnapshot(result, of)
	}
}

func (w *World) convertsNothing(call args) bool {
	return !slices.ContainsFunc(call.Values(), func(argument value) bool {
		return argument != "cpu" && w.dtypeOf(argument) != optable.Floating
	})
}

// traceWrite gives the target of an in-place operation the taints of what is written to it.
func (w *World) traceWrite(targets, sources []operand, op *event.Operation) {
	for _, target := range targets {
		for _, source := range sources {
			target.via.PerRank = target.via.PerRank || source.via.PerRank
			gathered, isGathered := source.via.Origin.(*gathering)
			switch {
			case isGathered && op.Name == "+=":
				target.via.Origin, gathered.isTerm = gathered, gathered.isTerm || !w.isAttached(source) && w.isAttached(target)
			case op.Name == "item assignment" && w.isAttached(source):
				target.via.Origin = nil
			case target.via.Origin == nil && !isGathered:
				target.via.Origin = source.via.Origin
			}
		}
	}
}

// noteData links the result of .data with the tensor whose memory it shows.
func (w *World) noteData(data, object *eval.Symbol, of []operand) {
	w.markCut(data, "data", of)
	shareSnapshot(data, of)
	if w.origins.data == nil {
		w.origins.data = map[*eval.Symbol]*eval.Symbol{}
	}
	w.origins.data[data] = object
	if len(of) == 1 && len(of[0].storages) == 1 {
		if leaf := w.gradients.owners[of[0].storages[0].storage]; leaf != nil {
			w.gradients.owners[tensorOf(data).own().storages[0].storage] = leaf
		}
	}
}

// markGathered gives the results of a gather their origin, if its input has a graph.
func (w *World) markGathered(name string, input value, results []operand) {
	operands := w.contents(input)
	var origin any
	if source := w.producers(operands); len(source) > 0 {
		gather := &event.Gather{Moment: w.moment(), Name: name, Input: source, GradEnabled: w.in.Possible(w.recording)}
		gather.Guard = w.guards.And(gather.Guard, w.requires(operands))
		origin = &gathering{Gather: gather}
	}
	for _, o := range results {
		o.via.Origin = origin
	}
}

func (k *walk) noteLossOrigins(roots []operand) {
	for _, root := range roots {
		if pass, ok := root.via.Batch.(*event.Shuffle); ok {
			k.finished.Shuffles = append(k.finished.Shuffles, pass)
		}
		switch origin := root.via.Origin.(type) {
		case *event.Cut:
			if k.handedAt <= k.backwardAt && k.expecting == 0 {
				k.Cut, k.CutOn = origin, k.guards.Or(k.CutOn, k.guards.And(root.guard, origin.Guard))
			}
		case *gathering:
			k.finished.Gathered = append(k.finished.Gathered, event.Gathered{Guard: root.guard, Gather: origin.Gather, Use: origin.use, IsTerm: origin.isTerm})
		}
	}
}

// noteStarved notices a reentrant checkpoint whose forward used a trainable leaf, and which gets no node.
func (w *World) noteStarved(class *eval.Class, context value, n *node, requires guard.Guard) {
	leaf := w.origins.unrecordedLeaf
	if requires == guard.True || w.origins.unrecordedClock <= eval.Born(context) || !w.mentions(class.Method("backward"), helperLevels, "backward") {
		return
	}
	g := w.guards.Unless(w.guards.All(n.Guard, w.recording, leaf.guard), requires)
	checkpoint := &event.Checkpoint{Operation: n.Operation, Enabled: w.siteOf(w.in.Attr(context, "enabled_at")), Custom: !class.Module.IsModel}
	if checkpoint.Enabled != nil && g != guard.False {
		w.handedAt = w.in.Tick() // what a library's model does after the checkpoint may still be trainable
	}
	w.fail(g, &event.StarvedCheckpoint{Guard: g, Checkpoint: checkpoint, Leaf: leaf.leaf})
}
