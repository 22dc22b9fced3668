package engine

import (
	"context"
	"fmt"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
	"gradvet/internal/torch/tensor"
)

// TensorFacts is what is certain of the tensor that an expression gives.
type TensorFacts struct {
	At source.Span
	// Facts are short sentences in Markdown; none if nothing is known.
	Facts []string
}

// Describe tells what is known of the tensor named at a byte offset of a file's Text.
func (e *Engine) Describe(ctx context.Context, tree source.Project, options Options, path string, offset int) (TensorFacts, error) {
	if _, err := e.Analyze(ctx, tree, options); err != nil {
		return TensorFacts{}, err
	}
	file := e.index.File(path)
	if file == nil {
		return TensorFacts{}, nil
	}
	const mostRoots = 3
	tried, function := 0, functionAt(file, offset)
	for _, r := range e.roots {
		if passes := e.outcomes[r].entered[function] || function == nil && r.File == file; !passes || tried == mostRoots {
			continue
		}
		tried++
		var described TensorFacts
		var seen []tensor.Facts
		var guards *guard.Table
		o := e.run(ctx, r, func(m machine) {
			guards = m.in.Guards
			m.in.Watch = &eval.Watch{File: file.File, Offset: offset, Seen: func(at source.Span, value py.Value) {
				if facts, isTensor := m.world.Tensors.Inspect(value); isTensor {
					described.At, seen = at, append(seen, facts)
				}
			}}
		})
		if o.cancelled {
			return TensorFacts{}, ctx.Err()
		}
		if len(seen) > 0 && o.cutShort == nil && o.failure == nil {
			described.Facts = sentences(guards, seen)
			return described, nil
		}
	}
	return TensorFacts{}, nil
}

// functionAt returns the outermost function around an offset, or nil.
func functionAt(file *project.File, offset int) *syntax.Function {
	for _, function := range file.Functions() {
		if int(function.Start) <= offset && offset < int(function.End) {
			return function
		}
	}
	return nil
}

// sentences words what held each time that the place was passed. What differed, or is unproven, is left out.
func sentences(guards *guard.Table, seen []tensor.Facts) (facts []string) {
	always := func(condition func(tensor.Facts) guard.Guard) bool {
		return !slices.ContainsFunc(seen, func(f tensor.Facts) bool { return !guards.Implies(f.Path, guards.Proven(condition(f))) })
	}
	sometimes := func(condition func(tensor.Facts) guard.Guard) bool {
		return slices.ContainsFunc(seen, func(f tensor.Facts) bool { return guards.Possible(guards.And(f.Path, guards.Proven(condition(f)))) })
	}
	hasGraph := func(f tensor.Facts) guard.Guard { return guards.Unless(f.Requires, f.Leaf) }
	lacksGrad := func(f tensor.Facts) guard.Guard { return guards.Not(f.Requires) }
	switch {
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
	}
	for _, f := range seen {
		if saver, g := f.SavedBy(); saver != nil && saver.Site != nil && guards.Possible(guards.Proven(g)) {
			return append(facts, "Saved for the backward by "+where(saver)+".")
		}
	}
	return facts
}

func where(op *event.Operation) string {
	at := op.Site.Span()
	name := analysis.Name(op)
	if op.Name == "forward" && op.Layer == nil {
		name = "the call"
	}
	return fmt.Sprintf("%s at `%s:%d`", name, at.File.Path, at.File.Position(at.Start).Line)
}
