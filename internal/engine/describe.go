package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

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
	// Type is as much as is known of "float32[B, 128] on cuda, requires grad".
	Type string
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

// Assigned implements Inspector.
func (i *inspector) Assigned(ctx context.Context, path string) (assigned []TensorFacts, _ error) {
	file := i.engine.index.File(path)
	if file == nil {
		return nil, nil
	}
	asked := map[plan.Root]bool{}
	for _, function := range append([]*syntax.Function{nil}, file.Functions()...) {
		roots := i.rootsFor(file, function)
		if len(roots) == 0 || len(asked) == mostRoots && !asked[roots[0]] {
			continue
		}
		asked[roots[0]] = true
		tensors, err := i.tensorsOf(ctx, roots[0], file)
		if err != nil {
			return nil, err
		}
		ends := targetEnds(file, function)
		for _, described := range tensors {
			if ends[described.At.End] {
				assigned = append(assigned, described)
			}
		}
	}
	return assigned, nil
}

// targetEnds finds where the targets of assignments end, in an outermost function or, for nil, outside all.
func targetEnds(file *project.File, function *syntax.Function) map[int]bool {
	ends, body := map[int]bool{}, file.Tree().Body
	if function != nil {
		body = function.Code().Body
	}
	var note func(targets []syntax.Expr)
	note = func(targets []syntax.Expr) {
		for _, target := range targets {
			if several, ok := target.(*syntax.Sequence); ok {
				note(several.Items)
			} else {
				ends[int(target.Extent().End)] = true
			}
		}
	}
	for _, statement := range body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			if assign, ok := node.(*syntax.Assign); ok && assign.Annotation == nil {
				note(assign.Targets)
			}
			_, isDefinition := node.(*syntax.FunctionDef)
			return !isDefinition || function != nil
		})
	}
	return ends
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
			known := evidence{m.in.Guards, m.world.Tensors.UnknownRequiresGrad}
			for _, at := range slices.SortedFunc(maps.Keys(seen), compareSpans) {
				if slices.ContainsFunc(seen[at], tensor.Facts.IsTensor) {
					tensors = append(tensors, TensorFacts{at, known.sentences(seen[at]), known.typeOf(seen[at])})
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
