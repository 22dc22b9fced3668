package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/site"
	"gradvet/internal/torch/optable"
)

// tensor is what is known of a symbol that is, or may be, a tensor.
type tensor struct {
	// bases has the tensor's own variable or, for a view, those that it shows.
	// A view has no node of its own: it follows its base through in-place changes, as in PyTorch.
	bases  []base
	isView bool
	// sure says that the value is a tensor, and not perhaps a number or a container of tensors.
	sure  bool
	dtype optable.DType
	// permuted says that the tensor may not be contiguous; reduced that autocast made it.
	permuted, reduced bool
	// inBatch says that it is a data loader's batch, or a part of one.
	inBatch bool
	// isMatrix says that it is a transposed matrix, which products use as it is.
	isMatrix bool
	// isSelf says that it comes from a conversion which most likely returns its input.
	isSelf bool
	made   *site.Site
}

type base struct {
	guard guard.Guard
	*variable
}

// variable is autograd's view of a tensor.
type variable struct {
	storages []shared
	history  []link
	requires guard.Guard
	symbol   *eval.Symbol
	born     guard.Guard

	leaf    *event.Leaf
	hasGrad guard.Guard
	grad    value
	// aliased says that the storage belongs to another variable.
	aliased bool
	// restarted says that a checkpoint made the leaf, in place of an input.
	restarted bool
	entry     *stateDictEntry
}

type shared struct {
	guard guard.Guard
	*storage
}

// storage is the memory, and the version counter, that aliases share.
type storage struct {
	// writes are kept from the first time that a node saves the storage.
	writes  []guardedWrite
	savedBy *node
	owner   *variable
	buffer  string
}

type guardedWrite struct {
	guard guard.Guard
	*event.Write
}

type link struct {
	guard guard.Guard
	*node
}

// operand is one of the tensors that an argument can be.
type operand struct {
	base
	*tensor
	via *eval.Symbol
}

// newTensor makes a tensor with storage of its own and no graph.
func (w *World) newTensor(sources ...value) (*eval.Symbol, *tensor) {
	symbol := w.in.Derived(sources...)
	t := w.attach(symbol)
	w.confirm(symbol, t)
	return symbol, t
}

func (w *World) attach(symbol *eval.Symbol) *tensor {
	// One allocation for the usual case.
	all := &struct {
		tensor
		variable
		storage
		base   [1]base
		shared [1]shared
	}{}
	all.owner = &all.variable
	all.shared[0] = shared{guard.True, &all.storage}
	all.variable = variable{storages: all.shared[:], symbol: symbol, born: w.in.Path()}
	all.base[0] = base{guard.True, &all.variable}
	all.tensor = tensor{bases: all.base[:], made: w.in.Here()}
	symbol.Facts = &all.tensor
	return &all.tensor
}

// confirm records that a symbol is a tensor.
func (w *World) confirm(symbol *eval.Symbol, t *tensor) {
	if !t.sure {
		t.sure, symbol.NotNone, symbol.Class = true, true, w.class("torch.Tensor")
	}
}

func (t *tensor) own() *variable { return t.bases[0].variable }

func tensorOf(v value) *tensor {
	if symbol, ok := v.(*eval.Symbol); ok {
		t, _ := symbol.Facts.(*tensor)
		return t
	}
	return nil
}

// adopt returns the facts of a symbol that is used as a tensor. If it is an unknown, it may have any graph.
func (w *World) adopt(symbol *eval.Symbol) *tensor {
	if symbol.Facts != nil || symbol.Class != nil || symbol.Path != "" {
		return tensorOf(symbol)
	}
	t := w.attach(symbol)
	v := t.own()
	t.made, t.permuted, v.born, v.requires = nil, true, guard.True, w.unknownRequires
	v.history = []link{{guard.True, &node{Operation: &event.Operation{Moment: event.Moment{Clock: w.in.Tick()}}, live: v.requires, lost: true}}}
	return t
}

// operands lists the tensors that a value can be. Evidence says that only a tensor can stand here.
func (w *World) operands(v value, evidence bool) []operand {
	if symbol, ok := v.(*eval.Symbol); ok {
		return w.appendOperands(nil, guard.True, symbol, evidence)
	}
	var found []operand
	if _, ok := v.(*eval.Choice); ok {
		for _, alternative := range w.in.Alternatives(v) {
			if symbol, ok := alternative.Value.(*eval.Symbol); ok {
				found = w.appendOperands(found, alternative.Guard, symbol, evidence)
			}
		}
	}
	return found
}

func (w *World) appendOperands(found []operand, g guard.Guard, symbol *eval.Symbol, evidence bool) []operand {
	t := w.adopt(symbol)
	if t == nil {
		return found
	}
	if evidence && g == guard.True {
		w.confirm(symbol, t)
	}
	w.in.Spend(len(t.bases) / 8)
	for _, b := range t.bases {
		if b.guard = w.guards.And(g, b.guard); w.in.Possible(b.guard) {
			if found == nil {
				found = w.slabs.operands.Slice(len(t.bases))[:0]
			}
			found = append(found, operand{b, t, symbol})
			if w.onRead != nil {
				w.onRead(found[len(found)-1])
			}
		}
	}
	return found
}

// contents lists the tensors in a value and in the containers that it is made of.
func (w *World) contents(v value) []operand {
	const maxNesting = 4
	var found []operand
	var visit func(g guard.Guard, v value, depth int)
	visit = func(g guard.Guard, v value, depth int) {
		if depth > maxNesting || g == guard.False {
			return
		}
		w.in.Spend(1)
		if list := eval.AsList(v); list != nil {
			for _, item := range w.in.Live(list) {
				visit(w.guards.And(g, item.Guard), item.Value, depth+1)
			}
			return
		}
		switch v := v.(type) {
		case *eval.Symbol:
			found = w.appendOperands(found, g, v, false)
		case *eval.Choice:
			for _, alternative := range w.in.Alternatives(v) {
				visit(w.guards.And(g, alternative.Guard), alternative.Value, depth)
			}
		case *eval.Dict:
			for e := range w.in.Entries(v) {
				visit(w.guards.And(g, e.Guard), e.Value, depth+1)
			}
		case *eval.Instance:
			if d := eval.AsDict(v); d != nil {
				visit(g, d, depth)
			} else if v.Class.Has("__holds_tensors__") {
				visit(g, v.Attrs, depth)
			}
		}
	}
	visit(guard.True, v, 0)
	return found
}

// requires returns the condition under which one of the operands requires grad.
func (w *World) requires(operands []operand) guard.Guard {
	some, same := guard.False, len(operands) > 0
	for _, o := range operands {
		some = w.guards.Or(some, w.guards.And(o.guard, o.requires))
		same = same && o.requires == operands[0].requires
	}
	if same && len(operands) > 1 && w.in.Certain(w.guards.Or(some, w.guards.Not(operands[0].requires))) {
		return operands[0].requires
	}
	return w.in.Simplify(some)
}

func (w *World) isLeaf(v *variable) guard.Guard {
	leaf := w.guards.Not(v.requires)
	for _, l := range v.history {
		if l.leaf != nil {
			leaf = w.guards.Or(leaf, l.guard)
		}
	}
	return leaf
}

// hasProducer returns the condition under which a tensor has a grad_fn.
func (w *World) hasProducer(operands []operand) guard.Guard {
	some := guard.False
	for _, o := range operands {
		produced := o.requires
		if !o.isView {
			produced = w.guards.Not(w.isLeaf(o.variable))
		}
		some = w.guards.Or(some, w.guards.And(o.guard, produced))
	}
	return some
}

// scope is the current path as seen from a variable: True if all who hold it are on that path.
func (w *World) scope(v *variable, g guard.Guard) guard.Guard {
	if g = w.guards.And(w.in.Path(), g); w.guards.Implies(v.born, g) {
		return guard.True
	}
	return g
}

// rebase makes a node the variable's producer where g holds.
func (w *World) rebase(v *variable, g guard.Guard, producer *node) {
	history := make([]link, 0, len(v.history)+1)
	for _, l := range v.history {
		if l.guard = w.guards.Unless(l.guard, g); l.guard != guard.False {
			history = append(history, l)
		}
	}
	if producer != nil && g != guard.False {
		history = append(history, link{g, producer})
	}
	v.history = history
}

// setRequires is requires_grad_(wanted) on the paths where g holds.
func (w *World) setRequires(v *variable, g, wanted guard.Guard) {
	if v.leaf != nil && !v.leaf.Assumed {
		w.in.NoteProgress()
	}
	g = w.scope(v, g)
	if fresh := w.guards.All(g, wanted, w.guards.Not(v.requires)); fresh != guard.False {
		w.rebase(v, fresh, w.accumulator(v))
	}
	v.requires = w.guards.If(g, wanted, v.requires)
}

// accumulator returns the node in which a leaf's gradient ends.
func (w *World) accumulator(v *variable) *node {
	for _, l := range v.history {
		if l.leaf == v {
			return l.node
		}
	}
	if v.leaf == nil {
		v.leaf = &event.Leaf{Made: w.in.Here()}
		v.leaf.Cut, _ = v.symbol.Origin.(*event.Cut)
	}
	return &node{Operation: &event.Operation{Moment: event.Moment{Site: v.leaf.Made}}, live: guard.True, leaf: v}
}

// view returns a tensor that shows the operands' memory and follows their graphs.
func (w *World) view(of []operand, source value) (*eval.Symbol, *tensor) {
	const maxBases = 12
	if len(of) == 0 || len(of) > maxBases {
		return w.passOn(of, source)
	}
	symbol := w.in.Derived(source)
	t := &tensor{isView: true, made: w.in.Here(), bases: make([]base, 0, len(of))}
	symbol.Facts = t
	t.inherit(of)
	w.confirm(symbol, t)
	if !w.in.Certain(w.recording) {
		if !w.in.Possible(w.recording) {
			w.cut(symbol, t, of)
			return symbol, t
		}
		t.bases = append(t.bases, base{w.guards.Not(w.recording), w.alias(symbol, of)})
	}
	for _, o := range of {
		t.bases = append(t.bases, base{w.guards.And(o.guard, w.in.Simplify(w.recording)), o.variable})
	}
	return symbol, t
}

// alias returns a variable without a graph on the operands' memory.
func (w *World) alias(symbol *eval.Symbol, of []operand) *variable {
	v := &variable{symbol: symbol, born: w.in.Path(), aliased: true}
	for _, o := range of {
		w.in.Spend(len(o.storages) / 8)
		for _, s := range o.storages {
			v.storages = append(v.storages, shared{w.guards.And(o.guard, s.guard), s.storage})
		}
	}
	return v
}

func (w *World) cut(symbol *eval.Symbol, t *tensor, of []operand) {
	t.bases, t.isView = []base{{guard.True, w.alias(symbol, of)}}, false
}

// detached is detach(): the same memory and version, without the graph.
func (w *World) detached(source value) *eval.Symbol {
	of := w.operands(source, true)
	symbol, t := w.newTensor(source)
	t.inherit(of)
	w.cut(symbol, t, of)
	w.markCut(symbol, "detach", of)
	shareSnapshot(symbol, of)
	return symbol
}

// passOn returns a copy through which gradients flow without anything being saved.
func (w *World) passOn(of []operand, source value) (*eval.Symbol, *tensor) {
	symbol, t := w.newTensor(source)
	t.inherit(of)
	n := &node{Operation: w.operation("copy", "")}
	w.connect(n, of, guard.True)
	w.produce(t.own(), n, w.requires(of))
	return symbol, t
}

func (t *tensor) inherit(from []operand) {
	for i, o := range from {
		t.permuted = t.permuted || o.permuted
		if i == 0 {
			t.dtype, t.reduced = o.dtype, o.reduced
		} else if t.reduced = t.reduced && o.reduced; t.dtype != o.dtype {
			t.dtype = optable.Inherited
		}
	}
}

func describe(symbol *eval.Symbol, v *variable) event.Tensor {
	described := event.Tensor{Bound: symbol.Bound, Kept: symbol.Kept}
	if t := tensorOf(symbol); t != nil {
		described.Made = t.made
	}
	// A view is a passing glance at what the project holds.
	if owner := v.symbol; owner != symbol {
		if described.Kept == nil {
			described.Kept = owner.Kept
		}
		if owner.Bound != nil && (described.Bound == nil || owner.Bound.At.Depth <= described.Bound.At.Depth) {
			described.Bound = owner.Bound
		}
	}
	return described
}
