package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/plan"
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

// mostRoots is how many runs are asked about a file.
const mostRoots = 3

// Describe implements Inspector.
func (i *inspector) Describe(ctx context.Context, path string, offset int) (TensorFacts, error) {
	file := i.engine.index.File(path)
	if file == nil {
		return TensorFacts{}, nil
	}
	for _, r := range i.rootsFor(file, functionAt(file, offset)) {
		tensors, err := i.tensorsOf(ctx, r, file)
		if err != nil {
			return TensorFacts{}, err
		}
		if at := slices.IndexFunc(tensors, func(t TensorFacts) bool { return t.At.Start <= offset && offset < t.At.End }); at >= 0 {
			return tensors[at], nil
		}
	}
	return TensorFacts{}, nil
}

// Prepare implements Inspector.
func (i *inspector) Prepare(ctx context.Context, path string) error {
	file := i.engine.index.File(path)
	if file == nil {
		return nil
	}
	asked := map[plan.Root]bool{}
	for _, function := range append([]*syntax.Function{nil}, file.Functions()...) {
		if roots := i.rootsFor(file, function); len(roots) > 0 && len(asked) < mostRoots {
			if _, err := i.tensorsOf(ctx, roots[0], file); err != nil {
				return err
			}
			asked[roots[0]] = true
		}
	}
	return nil
}

// rootsFor chooses the runs to ask about a function: first those that train, since an evaluation has no graphs.
func (i *inspector) rootsFor(file *project.File, function *syntax.Function) []plan.Root {
	roots := slices.DeleteFunc(slices.Clone(i.roots), func(r plan.Root) bool { return !i.passes(r, file.Path, function) })
	rank := func(r plan.Root) (bool, bool) { return r.Kind != plan.Script, len(i.outcomes[r].reached) == 0 }
	slices.SortStableFunc(roots, func(a, b plan.Root) int {
		aMadeUp, aIdle := rank(a)
		bMadeUp, bIdle := rank(b)
		return cmp.Or(falseFirst(aMadeUp, bMadeUp), falseFirst(aIdle, bIdle))
	})
	return roots[:min(len(roots), mostRoots)]
}

// tensorsOf describes all the tensors that one root sees in a file.
func (i *inspector) tensorsOf(ctx context.Context, r plan.Root, file *project.File) ([]TensorFacts, error) {
	type question struct {
		plan.Root
		watched *project.File
	}
	return ask(ctx, i, question{r, file}, func() (tensors []TensorFacts, err error) {
		seen := map[source.Span][]tensor.Facts{}
		watch := func(m machine) {
			m.in.Watch = &eval.Watch{File: file.File, Seen: func(at source.Span, value py.Value) {
				if facts, ok := m.world.Tensors.Inspect(value); ok && !slices.ContainsFunc(seen[at], facts.SameAs) {
					seen[at] = append(seen[at], facts)
				}
			}}
		}
		err = i.observe(ctx, r, watch, func(m machine, _ *outcome) {
			for _, at := range slices.SortedFunc(maps.Keys(seen), compareSpans) {
				if slices.ContainsFunc(seen[at], tensor.Facts.IsTensor) {
					tensors = append(tensors, TensorFacts{at, sentences(m.in.Guards, seen[at])})
				}
			}
		})
		return tensors, err
	})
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

// sentences is the description of a tensor. It words what held each time that the place was passed;
// what differed, or is unproven, is left out.
func sentences(guards *guard.Table, seen []tensor.Facts) (facts []string) {
	always := func(condition func(tensor.Facts) guard.Guard) bool {
		return !slices.ContainsFunc(seen, func(f tensor.Facts) bool { return !guards.Implies(f.Path, guards.Proven(condition(f))) })
	}
	sometimes := func(condition func(tensor.Facts) guard.Guard) bool {
		return slices.ContainsFunc(seen, func(f tensor.Facts) bool { return guards.Possible(guards.And(f.Path, guards.Proven(condition(f)))) })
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
