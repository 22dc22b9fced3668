package engine

import (
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/source"
	"gradvet/internal/torch/nn"
)

// Fate is what a training step does to a parameter.
type Fate uint8

// The fates.
const (
	// Unknown: code that could not be followed may decide it.
	Unknown Fate = iota
	// Trained: it gets a gradient, which an optimizer then uses.
	Trained
	// Frozen: it does not require grad.
	Frozen
	// NoGradient: it requires grad, and the backward does not reach it.
	NoGradient
	// NoOptimizer: it gets a gradient, and no optimizer holds it.
	NoOptimizer
	// Discarded: it gets a gradient, which is cleared before its optimizer steps.
	Discarded
	// Mixed is for a module whose parameters differ.
	Mixed
)

func (f Fate) String() string {
	return [...]string{"unknown", "trained", "frozen", "no-gradient", "no-optimizer", "discarded", "mixed"}[f]
}

// Module is a module with parameters, a parameter, or some siblings that are alike.
type Module struct {
	// Name is that of an attribute, or of several such as "0-11" and "q, k, v". An outermost module may have none.
	Name string
	// Class is "Parameter" or "Tensor" for a leaf, and empty for a module that is known only as a whole.
	Class string
	// At is the place that makes the first of them, if that is known.
	At   source.Span
	Fate Fate
	// Type is as much as is known of "float32[128] on cuda". A module has the dtype and device of all its parameters.
	Type string
	// Optimizers names those that hold all its parameters.
	Optimizers []string
	// Parts is empty for a layer whose parameters are alike.
	Parts []Module

	// placement is Type without a shape.
	placement string
	// sampled says that it was made in a loop whose passes stand for more.
	sampled bool
	// vague says that its fate is unknown only because it may have no parameters.
	vague bool
}

// modules gives the trees of the modules, and then the tensors that are trained outside them.
func (l *ledger) modules() (all []Module) {
	listed := map[*event.Leaf]bool{}
	for _, top := range l.census {
		if module, ok := l.module(top, listed); ok {
			all = append(all, module)
		}
	}
	for _, e := range l.executions {
		for _, gradient := range e.Gradients {
			if leaf := gradient.Leaf; !listed[leaf] && !leaf.Listed && leaf.Optimized && l.allow(gradient.Guard) {
				all = append(all, l.parameter(nn.Parameter{Name: leaf.Path, Leaf: leaf, RequiresGrad: gradient.Guard}, listed))
			}
		}
	}
	return all
}

// module fails for one without parameters.
func (l *ledger) module(part *nn.Part, listed map[*event.Leaf]bool) (Module, bool) {
	module := Module{Name: part.Name, Class: part.Class, At: construction(part.Built).Span()}
	var own, inner []Module
	for _, held := range part.Parts {
		if held, ok := l.module(held, listed); ok {
			inner = append(inner, held)
		}
	}
	for _, p := range part.Parameters {
		// What a summary stands for beside the parts that were named may be nothing.
		p.Doubtful = p.Doubtful || p.Leaf.Summary && len(inner) > 0
		own = append(own, l.parameter(p, listed))
	}
	if len(own)+len(inner) == 0 {
		return module, false
	}
	module.sumUp(slices.Concat(own, inner))
	isSummary := slices.ContainsFunc(part.Parameters, func(p nn.Parameter) bool { return p.Leaf.Summary })
	isLayer := len(inner) == 0 && !slices.ContainsFunc(own, func(p Module) bool { return !p.faresLike(module) })
	if isSummary || isLayer {
		own = nil
	}
	module.Parts = foldAlike(slices.Concat(own, inner), module.sampled)
	return module, true
}

// sumUp gives a module what its parts have in common. Those of which nothing is certain count only if all are such.
func (m *Module) sumUp(parts []Module) {
	isVague := func(part Module) bool { return part.vague }
	if m.vague = !slices.ContainsFunc(parts, func(part Module) bool { return !part.vague }); !m.vague {
		parts = slices.DeleteFunc(parts, isVague)
	}
	m.Fate, m.Optimizers, m.sampled = parts[0].Fate, parts[0].Optimizers, true
	for _, part := range parts {
		if m.sampled = m.sampled && part.sampled; part.Fate != parts[0].Fate {
			m.Fate = Mixed
		}
		if !slices.Equal(part.Optimizers, parts[0].Optimizers) {
			m.Optimizers = nil
		}
	}
	if !slices.ContainsFunc(parts, func(part Module) bool { return part.placement != parts[0].placement }) {
		m.Type, m.placement = parts[0].placement, parts[0].placement
	}
}

func (l *ledger) parameter(p nn.Parameter, listed map[*event.Leaf]bool) Module {
	listed[p.Leaf] = true
	leaf := Module{Name: p.Name, Class: "Tensor", At: p.Leaf.Made.Span(), Fate: l.fate(p), sampled: p.Leaf.Sampled}
	leaf.Type = p.Meta.Describe(l.guards, l.within)
	p.Meta.Shape = nil
	leaf.placement = p.Meta.Describe(l.guards, l.within)
	if p.Doubtful && leaf.Fate != Frozen {
		leaf.Fate, leaf.vague = Unknown, true
	}
	if p.Leaf.IsParameter {
		leaf.Class = "Parameter"
	}
	for _, optimizer := range l.holders[p.Leaf] {
		if leaf.Optimizers = append(leaf.Optimizers, optimizer.Name); !slices.Contains(l.used, optimizer) {
			l.used = append(l.used, optimizer)
		}
	}
	return leaf
}

func (l *ledger) fate(p nn.Parameter) Fate {
	isComplete := !slices.ContainsFunc(l.executions, func(e execution) bool { return !e.Complete })
	isReturned := slices.ContainsFunc(l.executions, func(e execution) bool { return e.IsGrad })
	switch reached := l.reached[p.Leaf]; {
	case !l.allow(p.RequiresGrad) && !l.allow(reached):
		return Frozen
	case !l.allow(reached) && isComplete && l.prove(p.RequiresGrad):
		return NoGradient
	case !l.prove(reached) || isReturned:
		return Unknown
	case l.applied[p.Leaf]:
		return Trained
	case l.mayBeSteppedUnseen(p.Leaf):
		return Unknown
	case len(l.holders[p.Leaf]) > 0:
		return Discarded
	case p.Leaf.Optimized || p.Leaf.Summary || len(l.holders) == 0:
		// Its optimizer never stepped in this run, or may be the project's own loop over the parameters.
		return Unknown
	}
	return NoOptimizer
}

func (l *ledger) mayBeSteppedUnseen(leaf *event.Leaf) bool {
	for call := range event.Of[event.Unfollowed](&l.world.Log) {
		if (call.Method == "" || call.Method == "step") && call.Reach.Has(leaf) {
			return true
		}
	}
	return false
}

// foldAlike joins the siblings that differ only in their names. Within a sampled module, its own lists are whole.
func foldAlike(siblings []Module, withinSample bool) (folded []Module) {
	var names [][]string
	for _, sibling := range siblings {
		if i := slices.IndexFunc(folded, sibling.isLike); i >= 0 {
			names[i] = append(names[i], sibling.Name)
		} else {
			folded, names = append(folded, sibling), append(names, []string{sibling.Name})
		}
	}
	for i := range folded {
		folded[i].Name = joinNames(names[i], folded[i].sampled && !withinSample)
	}
	return folded
}

func (m Module) faresLike(other Module) bool {
	return m.Fate == other.Fate && slices.Equal(m.Optimizers, other.Optimizers)
}

func (m Module) isLike(other Module) bool {
	return m.Class == other.Class && m.Type == other.Type && m.faresLike(other) &&
		slices.EqualFunc(m.Parts, other.Parts, func(a, b Module) bool { return a.Name == b.Name && a.isLike(b) })
}

// joinNames writes a run of numbers as its ends. The numbers of a sample are not the program's, so they are left open.
func joinNames(names []string, sampled bool) string {
	names = slices.Compact(names)
	first, err := strconv.Atoi(names[0])
	isRun := err == nil
	for i, name := range names {
		isRun = isRun && name == strconv.Itoa(first+i)
	}
	switch {
	case sampled && err == nil:
		return names[0] + ", ..."
	case isRun && len(names) > 2:
		return names[0] + "-" + names[len(names)-1]
	}
	return strings.Join(names, ", ")
}
