package eval

import (
	"cmp"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

func (in *Interp) execWith(s *syntax.With) {
	manager := in.eval(s.Context)
	in.frame.node, in.entering = s.Context, nil
	in.With(manager, func(entered py.Value) {
		if s.Target != nil {
			in.assign(s.Target, entered, nil)
		}
		in.suppressing(manager, func() { in.withBody(s.Body) })
	})
}

// suppressing runs body, and goes on after the exceptions that a manager's __suppresses__ names.
func (in *Interp) suppressing(manager py.Value, body func()) {
	var names []string
	if instance, ok := manager.(*py.Instance); ok && instance.Attrs.Stored("__suppresses__") != nil {
		for _, class := range in.ToList(instance.Attrs.Stored("__suppresses__")).Values() {
			switch class := class.(type) {
			case *py.Class:
				names = append(names, class.Name)
			case *py.Symbol:
				names = append(names, class.Name)
			}
		}
	}
	if len(names) == 0 {
		body()
		return
	}
	caught := in.try(nil, [][]string{names}, body)[0]
	in.Paths = in.Guards.Or(in.Paths, caught)
}

// EnterLater is ExitStack.enter_context for a generator, which cannot be left halfway. It reports whether the manager
// is one. The rest of the with statement, from its next statement on, then runs inside it.
func (in *Interp) EnterLater(manager py.Value) bool {
	_, isGenerator := manager.(*Generator)
	if isGenerator {
		in.entering = append(in.entering, py.Guarded{Guard: in.Paths, Value: manager})
	}
	return isGenerator
}

func (in *Interp) withBody(body []syntax.Stmt) {
	for ; len(body) > 0 && len(in.entering) == 0; body = body[1:] {
		in.block(body[:1])
	}
	if len(in.entering) > 0 && in.descend() {
		next := in.entering[0]
		in.entering = in.entering[1:]
		in.With(in.Either(next.Guard, next.Value, py.None), func(py.Value) { in.withBody(body) })
		in.nesting--
	}
}

// With runs body inside a context manager. Managers of different paths nest, so that the body still runs once.
func (in *Interp) With(manager py.Value, body func(entered py.Value)) {
	f, node := in.frame, in.frame.node
	after := guard.False
	var enter func(managers []py.Guarded, entered py.Value)
	enter = func(managers []py.Guarded, entered py.Value) {
		entry := in.Paths
		if len(managers) == 0 {
			body(in.Defined(entered))
			after, f.node = in.Guards.Or(after, in.Paths), node
			return
		}
		// The other managers' paths go along with the first that gets inside.
		others := in.Guards.Unless(entry, managers[0].Guard)
		in.Paths = in.Guards.And(entry, managers[0].Guard)
		in.enterContext(managers[0].Value, func(value py.Value) {
			inside := in.Paths
			in.Paths, others = in.Guards.Or(inside, others), guard.False
			enter(managers[1:], in.Either(managers[0].Guard, value, entered))
			in.Paths = inside // leaving early still runs the exit
		})
		if others != guard.False {
			in.Paths = others
			enter(managers[1:], entered)
		}
	}
	enter(in.Alternatives(manager), nil)
	in.Paths = after
}

func (in *Interp) enterContext(manager py.Value, inside func(entered py.Value)) {
	switch manager := manager.(type) {
	case *Generator:
		in.enterGenerator(manager, inside)
	case *py.Instance:
		inside(in.CallMethod(manager, "__enter__", py.Args{}))
		// A call that is being abandoned still puts back what it changed, such as the grad mode.
		abandoning := in.abandoning
		in.abandoning = nil
		in.CallMethod(manager, "__exit__", py.Positional(py.None, py.None, py.None))
		in.abandoning = cmp.Or(abandoning, in.abandoning)
	case *py.Symbol:
		in.UnknownContexts++
		defer func() { in.UnknownContexts-- }()
		inside(manager)
	default:
		inside(manager)
	}
}

// enterGenerator runs the block at the yield. Where paths yield at different places, it runs at each.
func (in *Interp) enterGenerator(g *Generator, inside func(entered py.Value)) {
	entry, yielded := in.Paths, guard.False
	in.drive(g, nil, func(value py.Value) {
		if in.Possible(in.Guards.Not(yielded)) {
			yielded = in.Guards.Or(yielded, in.Paths)
			inside(value)
		}
	})
	if rest := in.Guards.Unless(entry, yielded); in.Guards.Possible(rest) {
		in.Paths = rest
		inside(in.Unknown())
	}
}
