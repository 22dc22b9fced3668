package engine

import (
	"fmt"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// evidence words what a finished run has shown of tensors.
type evidence struct {
	guards *guard.Table
	// lost stands for "what the run lost track of requires grad".
	lost guard.Guard
}

// proven never rests on lost: a backward may have confirmed that for one tensor, which says nothing of the others.
func (e evidence) proven(g guard.Guard) guard.Guard {
	return e.guards.Proven(e.guards.And(e.guards.Given(g, e.lost, true), e.guards.Given(g, e.lost, false)))
}

// sentences is the description of a tensor. It words what held each time that the place was passed;
// what differed, or is unproven, is left out.
func (e evidence) sentences(seen []tensor.Facts) (facts []string) {
	guards := e.guards
	always := func(condition func(tensor.Facts) guard.Guard) bool {
		return !slices.ContainsFunc(seen, func(f tensor.Facts) bool { return !guards.Implies(f.Path, e.proven(condition(f))) })
	}
	// What holds only on some paths is too weak to rest on evidence from use as well.
	sometimes := func(condition func(tensor.Facts) guard.Guard) bool {
		return slices.ContainsFunc(seen, func(f tensor.Facts) bool {
			return guards.Compatible(f.Path, guards.Always(condition(f), guard.Unproven))
		})
	}
	hasGraph := func(f tensor.Facts) guard.Guard { return guards.Unless(f.Requires, f.Leaf) }
	lacksGrad := func(f tensor.Facts) guard.Guard { return guards.Not(f.Requires) }
	requires := func(f tensor.Facts) guard.Guard { return f.Requires }
	isContainer := !slices.ContainsFunc(seen, func(f tensor.Facts) bool { return !f.IsContainer })
	switch {
	case isContainer && always(requires):
		return []string{"Holds tensors, of which some require grad."}
	case isContainer && always(lacksGrad):
		return []string{"Holds tensors, of which none carries a graph."}
	case isContainer && sometimes(requires):
		return []string{"Holds tensors, of which some require grad on some paths."}
	case isContainer:
		return []string{"Holds tensors, which may carry a graph."}
	case always(func(f tensor.Facts) guard.Guard { return guards.And(f.Requires, f.Leaf) }):
		facts = append(facts, "A leaf that requires grad.")
	case always(hasGraph) && seen[0].Producer != nil && seen[0].Producer.Site != nil:
		facts = append(facts, "Carries a graph, from "+where(seen[0].Producer)+". Not a leaf.")
	case always(hasGraph):
		facts = append(facts, "Carries a graph. Not a leaf.")
	case always(lacksGrad):
		facts = append(facts, "Carries no graph, and does not require grad.")
	case sometimes(hasGraph) && sometimes(lacksGrad):
		facts = append(facts, "Carries a graph on some paths, and none on others.")
	case sometimes(hasGraph):
		facts = append(facts, "Carries a graph on some paths; on the others that is not known.")
	case sometimes(lacksGrad) && !sometimes(requires):
		facts = append(facts, "Carries no graph on the paths that were followed; on the others that is not known.")
	default:
		facts = append(facts, "Whether it carries a graph is not known.")
	}
	for _, f := range seen {
		if saver, g := f.SavedBy(); saver != nil && saver.Site != nil && guards.Possible(e.proven(g)) {
			return append(facts, "Saved for the backward by "+where(saver)+".")
		}
	}
	return facts
}

// typeOf words the dtype, shape and device, each if it was the same every time that the place was passed.
func (e evidence) typeOf(seen []tensor.Facts) string {
	guards := e.guards
	differs := func(aspect func(meta.Meta) meta.Meta) bool {
		first := aspect(seen[0].Meta).Describe(guards, seen[0].Path)
		return slices.ContainsFunc(seen, func(f tensor.Facts) bool { return aspect(f.Meta).Describe(guards, f.Path) != first })
	}
	agreed := seen[0].Meta
	if differs(func(m meta.Meta) meta.Meta { return meta.Meta{DType: m.DType} }) {
		agreed.DType = nil
	}
	if differs(func(m meta.Meta) meta.Meta { return meta.Meta{Shape: m.Shape} }) {
		agreed.Shape = nil
	}
	if differs(func(m meta.Meta) meta.Meta { return meta.Meta{Device: m.Device} }) {
		agreed.Device = nil
	}
	text := agreed.Describe(guards, seen[0].Path)
	mayLackGrad := func(f tensor.Facts) bool { return !guards.Implies(f.Path, e.proven(f.Requires)) }
	if text != "" && !slices.ContainsFunc(seen, mayLackGrad) {
		text += ", requires grad"
	}
	return text
}

func where(op *event.Operation) string {
	at := op.Site.Span()
	name := analysis.Name(op)
	if op.Name == "forward" && op.Layer == nil {
		name = "the call"
	}
	return fmt.Sprintf("%s at `%s:%d`", name, at.File.Path, at.File.Position(at.Start).Line)
}
