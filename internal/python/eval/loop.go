package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

// loopExits collects the paths that have left a loop's body early.
type loopExits struct{ broken, continued guard.Guard }

// runLoop surrounds the passes of a for or while statement with the bookkeeping of break, continue and else.
func (in *Interp) runLoop(orElse []syntax.Stmt, passes func(pass func(body func()))) {
	f, entry := in.frame, in.path
	outer, exits := f.loop, &loopExits{}
	returned, raised := f.returned, in.raised
	remaining := func(g guard.Guard) guard.Guard {
		if g = in.Guards.Unless(g, exits.broken); f.returned != returned {
			g = in.Guards.Unless(g, f.returned)
		}
		if in.raised != raised {
			g = in.Guards.Unless(g, in.raised)
		}
		return g
	}
	statement := f.stmt
	passes(func(body func()) {
		if in.path = remaining(in.path); in.path == guard.False {
			return
		}
		f.loop = exits
		body()
		f.loop, f.stmt = outer, statement
		in.path, exits.continued = in.Guards.Or(in.path, exits.continued), guard.False
	})
	in.path = remaining(entry)
	in.block(orElse)
	in.path = in.Guards.Or(in.path, exits.broken)
}

func (in *Interp) execFor(s *syntax.For) {
	iterable := in.evalIterable(s.Iterable)
	in.frame.node = s.Iterable
	in.runLoop(s.Else, func(pass func(func())) {
		in.iterate(iterable, in.exactLimit(s.Target, s.Range), func(element Value) {
			pass(func() {
				in.assign(s.Target, element, nil)
				in.block(s.Body)
			})
		})
	})
}

// evalIterable evaluates what a loop, or a later statement, takes its elements from. Generator expressions and map
// run at once, which is right only where a call such as sum consumes them.
func (in *Interp) evalIterable(e syntax.Expr) (iterable Value) {
	if !isLazy(e) {
		return in.eval(e)
	}
	in.Library.RunsAhead(func() { iterable = in.eval(e) })
	return iterable
}

func isLazy(e syntax.Expr) bool {
	switch e := e.(type) {
	case *syntax.Comprehension:
		return e.Kind == syntax.Generator
	case *syntax.Call:
		switch callee := lastName(e.Callee); callee {
		case "map":
			return true
		case "enumerate", "zip", "iter":
			return slices.ContainsFunc(e.Args, func(arg syntax.Arg) bool { return isLazy(arg.Value) })
		}
	}
	return false
}

// exactLimit lets a loop that indexes by its variable run longer, since a sample would leave items untouched.
func (in *Interp) exactLimit(target syntax.Expr, loop syntax.Range) int64 {
	if name, ok := target.(*syntax.Name); ok {
		text := loop.In(in.frame.module.Syntax.File).Text()
		if strings.Contains(text, "["+name.ID+"]") || strings.Contains(text, "attr(") {
			return indexingLoop
		}
	}
	return shortLoop
}

// namesAttributes reports whether the running statement may set an attribute by a name that it computes.
func (in *Interp) namesAttributes() bool {
	f := in.frame
	return f.stmt == nil || strings.Contains(f.stmt.Extent().In(f.module.Syntax.File).Text(), "attr(")
}

func (in *Interp) execWhile(s *syntax.While) {
	const maxDecidedPasses = 24
	_, endless := s.Test.(*syntax.Constant)
	in.frame.node = s.Test
	run := in.beginLoop(true)
	defer run.end()
	in.runLoop(s.Else, func(pass func(func())) {
		for limit := 2; in.path != guard.False; {
			condition := in.Simplify(in.test(s.Test))
			// As a for loop is taken to have elements, so this one is taken to start.
			if run.index == 0 {
				condition = in.Guards.Sometimes(condition, guard.Opaque|guard.Schedule)
			}
			if run.index == 1 && run.hasShownEnough() {
				return
			}
			if run.index == 1 && run.deservesMiddle() {
				limit++
			}
			walksStructure := condition == guard.True && !endless && !run.trained && !run.nested && run.cost < 64
			if condition == guard.False || run.index >= limit && (!walksStructure || run.index >= maxDecidedPasses) {
				return
			}
			in.frame.node = s.Test
			in.noteExit(in.Guards.Unless(in.path, condition))
			in.path = in.Guards.And(in.path, condition)
			run.pass(func() { pass(func() { in.block(s.Body) }) })
		}
	})
}

func (in *Interp) comprehend(e *syntax.Comprehension) Value {
	if e.Kind == syntax.Dict {
		d := in.NewDict()
		in.clauses(e, e.Clauses, func() { in.setItem(d, in.eval(e.Key), in.eval(e.Value)) })
		return d
	}
	list := in.NewList(ListKind)
	if e.Kind == syntax.Set {
		list.Kind = SetKind
	}
	in.clauses(e, e.Clauses, func() { in.Append(list, in.eval(e.Value)) })
	return list
}

func (in *Interp) clauses(e *syntax.Comprehension, clauses []syntax.Clause, produce func()) {
	if len(clauses) == 0 {
		produce()
		return
	}
	clause := clauses[0]
	var filter func(tests []syntax.Expr)
	filter = func(tests []syntax.Expr) {
		if len(tests) == 0 {
			in.clauses(e, clauses[1:], produce)
		} else {
			in.Under(in.test(tests[0]), func() { filter(tests[1:]) })
		}
	}
	iterable := in.eval(clause.Iterable)
	in.frame.node = clause.Iterable
	entry, raised := in.path, in.raised
	in.iterate(iterable, in.exactLimit(clause.Target, e.Range), func(element Value) {
		// No other path can read the variable, so the write needs no guard.
		scope := in.frame.guard
		in.frame.guard = in.path
		in.assign(clause.Target, element, nil)
		in.frame.guard = scope
		filter(clause.Tests)
	})
	in.resume(entry, raised)
}
