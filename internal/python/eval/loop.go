package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// loopExits collects the paths that have left a loop's body early.
type loopExits struct{ broken, continued guard.Guard }

// runLoop surrounds the passes of a for or while statement with the bookkeeping of break, continue and else.
func (in *Interp) runLoop(orElse []syntax.Stmt, passes func(pass func(body func()))) {
	f, entry := in.frame, in.Paths
	outer, exits := f.loop, &loopExits{}
	returned, raised := f.returned, in.Raised
	remaining := func(g guard.Guard) guard.Guard {
		if g = in.Guards.Unless(g, exits.broken); f.returned != returned {
			g = in.Guards.Unless(g, f.returned)
		}
		if in.Raised != raised {
			g = in.Guards.Unless(g, in.Raised)
		}
		return g
	}
	statement := f.stmt
	passes(func(body func()) {
		if in.Paths = remaining(in.Paths); in.Paths == guard.False {
			return
		}
		f.loop = exits
		body()
		f.loop, f.stmt = outer, statement
		in.Paths, exits.continued = in.Guards.Or(in.Paths, exits.continued), guard.False
	})
	in.Paths = remaining(entry)
	in.block(orElse)
	in.Paths = in.Guards.Or(in.Paths, exits.broken)
}

func (in *Interp) execFor(s *syntax.For) {
	iterable := in.eval(s.Iterable)
	in.frame.node = s.Iterable
	in.runLoop(s.Else, func(pass func(func())) {
		in.iterate(iterable, func() loopUse { return useOf(s.Target, s) }, func(element py.Value) {
			pass(func() {
				in.assign(s.Target, element, nil)
				in.block(s.Body)
			})
		})
	})
}

func (in *Interp) execWhile(s *syntax.While) {

	_, endless := s.Test.(*syntax.Constant)
	in.frame.node = s.Test
	run := in.beginLoop(true)
	defer run.end()
	in.runLoop(s.Else, func(pass func(func())) {
		for limit := 2; in.Paths != guard.False; {
			condition := in.Simplify(in.test(s.Test))
			// As a for loop is taken to have elements, so this one is taken to start.
			if run.index == 0 {
				condition = in.Guards.Sometimes(condition, guard.Opaque|guard.Schedule)
			}
			// A generator's endless loop goes on for as long as its consumer asks.
			if endless && in.frame.pulled != nil && in.frame.pulled.wasResumed() {
				limit++
			} else if run.index == 1 && run.endsAfterFirstPass() {
				return
			}
			if run.index == 1 && run.takesMiddlePass() {
				limit++
			}
			walksStructure := condition == guard.True && !endless && !run.cycles && !run.nests && run.passSteps < 64
			if condition == guard.False {
				return
			}
			if run.index >= limit && (!walksStructure || run.index >= in.Policy.While) {
				in.drain(s)
				return
			}
			in.frame.node = s.Test
			in.noteExit(in.Guards.Unless(in.Paths, condition))
			in.Paths = in.Guards.And(in.Paths, condition)
			run.pass(func() { pass(func() { in.block(s.Body) }) })
		}
	})
}

// drain stands for the passes that are left out of `while items:`. Without another way out, they leave the list empty.
func (in *Interp) drain(loop *syntax.While) {
	switch loop.Test.(type) {
	case *syntax.Name, *syntax.Attribute:
		if list := py.AsList(in.Narrow(in.eval(loop.Test))); list != nil && list.Kind != py.TupleKind && !mayLeave(loop) {
			in.Clear(list)
		}
	}
}

func mayLeave(loop *syntax.While) bool {
	return syntax.Contains(loop, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.Break, *syntax.Return:
			return true
		}
		return false
	})
}

func (in *Interp) comprehend(e *syntax.Comprehension) py.Value {
	if e.Kind == syntax.Generator {
		return in.generatorExpression(e)
	}
	if e.Kind == syntax.Dict {
		d := in.NewDict()
		in.clauses(e, 0, nil, func() { in.setItem(d, in.eval(e.Key), in.eval(e.Value)) })
		return d
	}
	list := in.NewList(py.ListKind)
	if e.Kind == syntax.Set {
		list.Kind = py.SetKind
	}
	in.clauses(e, 0, nil, func() { in.Append(list, in.eval(e.Value)) })
	return list
}

// clauses runs a comprehension's loops from the given one inwards. That one's iterable is evaluated unless it is given.
func (in *Interp) clauses(e *syntax.Comprehension, first int, iterable py.Value, produce func()) {
	if first == len(e.Clauses) {
		produce()
		return
	}
	clause, outer := e.Clauses[first], in.InPass
	var filter func(tests []syntax.Expr)
	filter = func(tests []syntax.Expr) {
		if len(tests) == 0 {
			in.clauses(e, first+1, nil, produce)
			return
		}
		keeps := in.test(tests[0])
		// Where a long list is dealt out to the ranks, a sampled item stands for others that each rank gets.
		if in.InPass != outer && in.InPass.Sampled {
			keeps = in.Guards.Sometimes(keeps, guard.Rank)
		}
		in.Under(keeps, func() { filter(tests[1:]) })
	}
	if iterable == nil {
		iterable = in.eval(clause.Iterable)
	}
	in.frame.node = clause.Iterable
	entry, raised := in.Paths, in.Raised
	in.iterate(iterable, func() loopUse { return useOf(clause.Target, e) }, func(element py.Value) {
		// No other path can read the variable, so the write needs no guard.
		scope := in.frame.Guard
		in.frame.Guard = in.Paths
		in.assign(clause.Target, element, nil)
		in.frame.Guard = scope
		filter(clause.Tests)
	})
	in.Resume(entry, raised)
}
