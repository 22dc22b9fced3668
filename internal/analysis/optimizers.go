package analysis

import (
	"math"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Optimizer is the life of one optimizer in a run.
type Optimizer struct {
	// Made is when it took its first group.
	Made   *event.GroupAdded
	Leaves map[*event.Leaf]bool
	// Objects lists it and its leaves, for MayCall.
	Objects []any
	// HasOthers says that it also holds what is not known to be a leaf; Trains that it holds a leaf which requires grad.
	HasOthers, Trains bool
	Steps             []*event.Step
}

// Optimizers lists the run's optimizers in the order of their making.
func (p *Pass) Optimizers() []*Optimizer {
	var all []*Optimizer
	byIdentity := map[any]*Optimizer{}
	for _, logged := range p.Log.All() {
		switch e := logged.(type) {
		case *event.GroupAdded:
			if byIdentity[e.Optimizer] == nil {
				byIdentity[e.Optimizer] = &Optimizer{Made: e, Leaves: map[*event.Leaf]bool{}, Objects: []any{e.Optimizer}}
				all = append(all, byIdentity[e.Optimizer])
			}
			o := byIdentity[e.Optimizer]
			o.hold(e.Leaves)
			o.HasOthers, o.Trains = o.HasOthers || e.HasOthers, o.Trains || e.Trains
		case *event.Step:
			// A program may have changed the groups by hand.
			if o := byIdentity[e.Optimizer]; o != nil {
				o.hold(e.Parameters)
				o.Steps = append(o.Steps, e)
			}
		}
	}
	return all
}

func (o *Optimizer) hold(leaves []event.Gradient) {
	for _, g := range leaves {
		if !o.Leaves[g.Leaf] {
			o.Leaves[g.Leaf], o.Objects = true, append(o.Objects, g.Leaf)
		}
	}
}

// HoldsAny reports whether one of the leaves is the optimizer's.
func (o *Optimizer) HoldsAny(leaves []event.Gradient) bool {
	return slices.ContainsFunc(leaves, func(g event.Gradient) bool { return o.Leaves[g.Leaf] })
}

// Orphan is a parameter that a backward gives a gradient, and that no known optimizer holds.
type Orphan struct {
	event.Gradient
	Backward *event.Backward
}

// Orphans lists each orphan once, with its first backward. Those whose gradients the program reads are left out.
func (p *Pass) Orphans(optimizers []*Optimizer) (orphans []Orphan) {
	seen := map[*event.Leaf]bool{}
	for use := range event.Of[event.GradientUse](p.Log) {
		if use.Action == event.Read {
			for _, g := range use.Leaves {
				seen[g.Leaf] = true
			}
		}
	}
	for backward := range event.Of[event.Backward](p.Log) {
		for _, g := range backward.Gradients {
			if backward.IsGrad || backward.Assumed || seen[g.Leaf] || !g.Leaf.IsParameter || g.Leaf.Assumed {
				continue
			}
			if seen[g.Leaf] = true; !slices.ContainsFunc(optimizers, func(o *Optimizer) bool { return o.Leaves[g.Leaf] }) {
				orphans = append(orphans, Orphan{g, backward})
			}
		}
	}
	return orphans
}

// MayCallAfter is MayCall from a reading of the clock to the end of the run.
func (p *Pass) MayCallAfter(method string, since int, on ...any) bool {
	return p.UnknownCaller(method, since, math.MaxInt, on...) != nil
}

// GetsNoGradient reports whether, on every path after a reading of the clock, nothing gives the optimizer's leaves a gradient.
// Anything that could not be followed, and might, makes that false.
func (p *Pass) GetsNoGradient(o *Optimizer, since int) bool {
	if !p.IsWhole() || o.HasOthers || !o.Trains || p.MayCallAfter("backward", since, o.Objects...) || p.MayCallAfter("zero_grad", since, o.Objects...) {
		return false
	}
	for _, logged := range p.Log.All() {
		switch e := logged.(type) {
		case *event.BackwardFinished:
			if e.Clock > since && (o.HoldsAny(e.Gradients) || !p.showsAllLeaves(e, o)) {
				return false
			}
		case *event.GradientUse:
			if e.Clock > since && (e.Action == event.Read || e.Action == event.Replaced) && o.HoldsAny(e.Leaves) {
				return false
			}
		}
	}
	return true
}

// showsAllLeaves reports whether a backward trains known parameters, and can hide none of an optimizer's behind what is unknown.
func (p *Pass) showsAllLeaves(backward *event.BackwardFinished, o *Optimizer) bool {
	if !slices.ContainsFunc(backward.Gradients, func(g event.Gradient) bool { return g.Leaf.IsParameter }) {
		return false
	}
	// Unknown input is harmless, unless unknown code has had the parameters to compute it from.
	return backward.Complete || backward.Lost == nil && !p.MayCallAfter("", 0, o.Objects...) && !ranAny(backward, func(node event.Edge) bool {
		return node.Op().Assumed || node.Op().Inferred || node.Op().Loss != nil && !node.Op().Loss.IsData()
	})
}

func ranAny(graph event.Graph, wanted func(event.Edge) bool) bool {
	for node := range graph.Nodes() {
		if node.Guard != guard.False && wanted(node) {
			return true
		}
	}
	return false
}

// Successor returns an orphan that was built after the optimizer, and trains while the optimizer's own leaves get no gradient.
// The step is the first after that.
func (p *Pass) Successor(o *Optimizer, orphans []Orphan) (*Orphan, *event.Step) {
	for i, orphan := range orphans {
		if orphan.Leaf.Born < o.Made.Clock || orphan.Leaf.IsCopy {
			continue
		}
		if step := o.StepAfter(orphan.Backward.Clock); step != nil && p.GetsNoGradient(o, orphan.Leaf.Born) && !o.IsUsedAfter(orphan.Leaf.Born) {
			return &orphans[i], step
		}
		break
	}
	return nil, nil
}

// StepAfter returns the optimizer's first step after a reading of the clock, or nil.
func (o *Optimizer) StepAfter(clock int) *event.Step {
	if at := slices.IndexFunc(o.Steps, func(step *event.Step) bool { return step.Clock > clock }); at >= 0 {
		return o.Steps[at]
	}
	return nil
}

// IsUsedAfter reports whether an operation puts one of the optimizer's leaves in a graph, between a reading of the clock and its last step.
func (o *Optimizer) IsUsedAfter(clock int) bool {
	return slices.ContainsFunc(o.Steps, func(step *event.Step) bool { return step.LatestUse != nil && step.LatestUse.Clock > clock })
}

// InspectFilesAround visits all the code, whether it ran or not, of the files on the way to some sites.
func (p *Pass) InspectFilesAround(sites []*site.Site, visit func(*source.File, syntax.Node)) {
	seen := map[*source.File]bool{}
	for _, at := range sites {
		for ; at != nil; at = at.Caller {
			if file := at.File; !seen[file] {
				seen[file] = true
				p.InspectFile(file, func(node syntax.Node) bool { visit(file, node); return true })
			}
		}
	}
}
