package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
)

func (in *Interp) execWith(s *syntax.With) {
	manager := in.eval(s.Context)
	in.frame.node, in.entering = s.Context, nil
	in.With(manager, func(entered Value) {
		if s.Target != nil {
			in.assign(s.Target, entered, nil)
		}
		in.withBody(s.Body)
	})
}

// EnterLater is ExitStack.enter_context for a generator, which cannot be left halfway. It reports whether the manager
// is one. The rest of the with statement, from its next statement on, then runs inside it.
func (in *Interp) EnterLater(manager Value) bool {
	_, isGenerator := manager.(*Generator)
	if isGenerator {
		in.entering = append(in.entering, Guarded{in.path, manager})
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
		in.With(in.Either(next.Guard, next.Value, None), func(Value) { in.withBody(body) })
		in.nesting--
	}
}

// With runs body inside a context manager. Managers of different paths nest, so that the body still runs once.
func (in *Interp) With(manager Value, body func(entered Value)) {
	f, node := in.frame, in.frame.node
	after := guard.False
	var enter func(managers []Guarded, entered Value)
	enter = func(managers []Guarded, entered Value) {
		entry := in.path
		if len(managers) == 0 {
			body(in.defined(entered))
			after, f.node = in.Guards.Or(after, in.path), node
			return
		}
		// The other managers' paths go along with the first that gets inside.
		others := in.Guards.Unless(entry, managers[0].Guard)
		in.path = in.Guards.And(entry, managers[0].Guard)
		in.enterContext(managers[0].Value, func(value Value) {
			inside := in.path
			in.path, others = in.Guards.Or(inside, others), guard.False
			enter(managers[1:], in.Either(managers[0].Guard, value, entered))
			in.path = inside // leaving early still runs the exit
		})
		if others != guard.False {
			in.path = others
			enter(managers[1:], entered)
		}
	}
	enter(in.Alternatives(manager), nil)
	in.path = after
}

func (in *Interp) enterContext(manager Value, inside func(entered Value)) {
	switch manager := manager.(type) {
	case *Generator:
		in.enterGenerator(manager, inside)
	case *Instance:
		inside(in.CallMethod(manager, "__enter__", Args{}))
		in.CallMethod(manager, "__exit__", Positional(None, None, None))
	default:
		inside(manager)
	}
}

// enterGenerator runs the block at the yield. Where paths yield at different places, it runs at each.
func (in *Interp) enterGenerator(g *Generator, inside func(entered Value)) {
	entry, yielded := in.path, guard.False
	in.drive(g, nil, func(value Value) {
		if in.Possible(in.Guards.Not(yielded)) {
			yielded = in.Guards.Or(yielded, in.path)
			inside(value)
		}
	})
	if rest := in.Guards.Unless(entry, yielded); in.Guards.Possible(rest) {
		in.path = rest
		inside(in.Unknown())
	}
}
