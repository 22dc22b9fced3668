package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

func (in *Interp) block(statements []syntax.Stmt) {
	for _, statement := range statements {
		if in.Guards.ShippedOnly() && in.Guards.Shipped(in.Paths) == guard.False {
			in.Paths = guard.False
		}
		if in.Paths == guard.False || in.abandoning != nil && !in.frame.isLibrary {
			return
		}
		in.exec(statement)
	}
}

func (in *Interp) exec(statement syntax.Stmt) {
	if in.Spend(1); in.effort() >= in.nextReview {
		in.review()
	}
	f := in.frame
	if f.Function == nil && f.class == nil && f.module.Defers && in.postpone(statement) {
		return
	}
	f.stmt, f.node = statement, statement
	switch s := statement.(type) {
	case *syntax.ExprStmt:
		in.trace(s, in.eval(s.Value))
	case *syntax.Assign:
		in.execAssign(s)
	case *syntax.Deferred:
		code := s.Code()
		f.Slots = append(f.Slots, make([]py.Value, max(0, code.Slots-len(f.Slots)))...)
		in.block(code.Body)
	case *syntax.AugAssign:
		in.execAugAssign(s)
	case *syntax.If:
		in.execIf(s)
	case *syntax.Return:
		in.execReturn(s)
	case *syntax.For:
		in.execFor(s)
	case *syntax.While:
		in.execWhile(s)
	case *syntax.With:
		in.execWith(s)
	case *syntax.Try:
		in.execTry(s)
	case *syntax.Raise:
		in.execRaise(s)
	case *syntax.Assert:
		// Only a plain test can rule out a setting.
		if !hasCall(s.Test) {
			in.require(in.test(s.Test))
		}
	case *syntax.Break:
		if in.noteExit(in.Paths); f.loop != nil {
			f.loop.broken, in.Paths = in.Guards.Or(f.loop.broken, in.Paths), guard.False
		}
	case *syntax.Continue:
		if in.noteExit(in.Paths); f.loop != nil {
			f.loop.continued, in.Paths = in.Guards.Or(f.loop.continued, in.Paths), guard.False
		}
	case *syntax.Delete:
		for _, target := range s.Targets {
			in.delete(target)
		}
	case *syntax.FunctionDef:
		in.bind(s.Target, in.decorate(s.Decorators, in.makeFunction(s.Function)))
	case *syntax.ClassDef:
		in.bind(s.Target, in.decorate(s.Decorators, in.makeClass(s)))
	case *syntax.Import:
		in.execImport(s)
	case *syntax.BadStmt:
		in.execBad(s)
	}
}

// execBad takes a statement that does not parse for a call of lost code, with all that it names.
func (in *Interp) execBad(s *syntax.BadStmt) {
	var args py.Args
	for _, name := range s.Reads {
		args.Positional = append(args.Positional, in.eval(name))
	}
	in.frame.node = s
	result := in.callOpaque(in.Lost(precision.Damaged, ""), args)
	for _, target := range s.Targets {
		in.assign(target, result, nil)
	}
}

// require notes that the program stops unless the condition holds. The path is left as it is:
// narrowing it by every sanity check would make all later writes conditional.
func (in *Interp) require(condition guard.Guard) {
	if in.Guards.Mentions(condition, guard.Change|guard.Environment) {
		in.refuse(in.Guards.Unless(in.Paths, condition))
	}
}

func (in *Interp) execIf(s *syntax.If) {
	condition := in.test(s.Test)
	in.frame.node = s.Test
	in.Library.Branches(condition)
	if in.Trace != nil {
		in.trace(s, in.Bool(condition))
	}
	switch {
	case in.rejects(s.Then):
		in.require(in.Guards.Not(condition))
		in.block(s.Else)
	case in.rejects(s.Else) && in.Possible(condition):
		in.require(condition)
		in.notePick(condition)
		in.block(s.Then)
	case in.rejects(s.Else) && !returns(s.Then):
		// If the shipped program could not pass this check, it is more likely misread.
		in.require(condition)
	default:
		in.Branch(condition, func() { in.block(s.Then) }, func() { in.block(s.Else) })
	}
}

// notePick is told that an arm runs on all paths, since the only other raises. If it is the last of several for a string setting
// whose shipped value has none, the user must choose, and the run goes on as if with this arm's value.
func (in *Interp) notePick(condition guard.Guard) {
	g := in.Guards
	if !g.Mentions(in.Paths, guard.Selection) || g.Shipped(in.Paths) == guard.False || g.Shipped(condition) != guard.False {
		return
	}
	for _, literal := range g.Literals(condition) {
		if literal.Kind == guard.Selection && literal.Value {
			if !slices.ContainsFunc(in.Picked, func(earlier *guard.Atom) bool { return earlier.At == literal.At }) {
				in.Picked = append(in.Picked, literal.Atom)
			}
			return
		}
	}
}

func (in *Interp) execReturn(s *syntax.Return) {
	value := py.None
	if s.Value != nil {
		value = in.withCause(in.eval(s.Value), s.Value)
	}
	in.trace(s, value)
	f := in.frame
	f.node = s
	in.noteExit(in.Paths)
	f.results = append(f.results, py.Guarded{Guard: in.Paths, Value: value})
	f.returned, in.Paths = in.Guards.Or(f.returned, in.Paths), guard.False
}

// decorate applies decorators. One that cannot be followed is taken to leave its argument working as before.
func (in *Interp) decorate(decorators []syntax.Expr, value py.Value) py.Value {
	for _, v := range slices.Backward(decorators) {
		decorator := in.Plain(in.eval(v))
		if _, unknown := decorator.(*py.Symbol); unknown {
			in.Library.Escape(value)
			continue
		}
		in.frame.node = v
		switch result := in.Plain(in.Call(decorator, py.Positional(value))); result.(type) {
		case *py.Symbol, py.NoneType, nil:
		default:
			value = result
		}
	}
	return value
}

func returns(arm []syntax.Stmt) bool {
	return slices.ContainsFunc(arm, func(statement syntax.Stmt) bool {
		_, isReturn := statement.(*syntax.Return)
		return isReturn
	})
}

func hasCall(e syntax.Expr) bool {
	return syntax.Contains(e, func(node syntax.Node) bool {
		_, isCall := node.(*syntax.Call)
		return isCall
	})
}
