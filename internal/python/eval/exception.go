package eval

import (
	"cmp"
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// Only exceptions that are certain are followed: an explicit raise, a missing
// key or attribute. Nothing unknown is taken to raise.

// attempt is a try statement that is running.
type attempt struct {
	frame *frame
	// classes holds the names that each handler catches; none means all.
	classes [][]string
	caught  []guard.Guard
	// statement is nil for an attempt that the interpreter makes itself.
	statement *syntax.Try
}

func lastName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		return e.Name
	case *syntax.Call:
		return lastName(e.Callee)
	}
	return ""
}

func caughtNames(class syntax.Expr) []string {
	if tuple, ok := class.(*syntax.Sequence); ok {
		var names []string
		for _, item := range tuple.Items {
			names = append(names, caughtNames(item)...)
		}
		return names
	}
	if name := lastName(class); name != "" {
		return []string{name}
	}
	return nil
}

// handlerFor finds who catches an exception. A catch-all in a calling function is
// a safety net, not a part of the logic, and is passed over.
func (in *Interp) handlerFor(class string, bases ...string) *guard.Guard {
	if len(in.tries) == 0 {
		return nil
	}
	bases = append(bases, builtinBases[class])
	for _, try := range slices.Backward(in.tries) {
		for i, names := range try.classes {
			catchAll := len(names) == 0 || slices.Contains(names, "Exception") || slices.Contains(names, "BaseException")
			inFrame := try.frame == in.frame || in.frame.isLibrary && try.frame == in.frame.below
			catchAll = catchAll || slices.ContainsFunc(bases, func(base string) bool { return slices.Contains(names, base) })
			if catchAll && inFrame || slices.Contains(names, class) && (inFrame || class != "RuntimeError" && class != "Exception") {
				return &try.caught[i]
			}
		}
	}
	return nil
}

// Catches reports whether the running code is prepared for an exception.
func (in *Interp) Catches(class string) bool { return in.handlerFor(class) != nil }

// Provokes reports whether the program is content for the running statement to raise: a handler has another value for the one
// that it is to give, or it ends the body of a try whose handler goes on. In a loop the latter is there for the odd bad batch,
// and would hide a fault in every pass.
func (in *Interp) Provokes(class string) bool {
	if len(in.tries) == 0 {
		return false
	}
	try := in.tries[len(in.tries)-1]
	if try.statement == nil {
		return false
	}
	for i, names := range try.classes {
		if isNamed := slices.Contains(names, class); isNamed || len(names) == 0 || slices.Contains(names, "Exception") {
			body, handler := try.statement.Body, try.statement.Handlers[i].Body
			return (isNamed && substitutes(handler, body) || in.InPass == nil && ends(in.Here(), body)) && !mayRaise(handler)
		}
	}
	return false
}

// substitutes reports whether the body of a try is one assignment, and a handler ends by assigning to the same target.
func substitutes(handler, body []syntax.Stmt) bool {
	if len(body) != 1 || len(handler) == 0 {
		return false
	}
	tried, _ := body[0].(*syntax.Assign)
	fallback, _ := handler[len(handler)-1].(*syntax.Assign)
	return tried != nil && fallback != nil && summary.Same(tried.Targets[0], fallback.Targets[0])
}

// ends reports whether a site is the last statement of a block, or of the functions that this statement calls.
func ends(at *site.Site, block []syntax.Stmt) bool {
	isLastOf := func(block []syntax.Stmt) bool { return len(block) > 0 && at.Stmt == block[len(block)-1] }
	for ; at != nil; at = at.Caller {
		if isLastOf(block) {
			return true
		}
		if at.Function == nil || !isLastOf(at.Function.Code().Body) {
			return false
		}
	}
	return false
}

func mayRaise(block []syntax.Stmt) (raises bool) {
	for _, statement := range block {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			_, isRaise := node.(*syntax.Raise)
			raises = raises || isRaise
			return !raises
		})
	}
	return raises
}

// Throw sends the current paths to the handler of an exception, if there is one.
func (in *Interp) Throw(class string, bases ...string) bool {
	caught := in.handlerFor(class, bases...)
	if caught == nil {
		return false
	}
	*caught, in.Raised = in.Guards.Or(*caught, in.Paths), in.Guards.Or(in.Raised, in.Paths)
	in.Paths = guard.False
	return true
}

// Halt ends the current paths, as an uncaught exception does. The caller goes on
// with an unknown: a program that cannot get past this point is more likely misread.
func (in *Interp) Halt() {
	if in.Guards.Shipped(in.Paths) == in.Guards.Shipped(in.frame.Guard) && in.Guards.Shipped(in.Paths) != guard.False {
		in.StoppedAt = in.Here()
	}
	in.refuse(in.Paths)
	in.Library.Leaves(in.Paths, true)
	in.frame.returned = in.Guards.Or(in.frame.returned, in.Paths)
	in.Paths = guard.False
}

// refuse rules out the settings under which the program certainly stops.
func (in *Interp) refuse(stopped guard.Guard) {
	const configuration = guard.Change | guard.Selection | guard.Environment
	leading := in.frame.Guard
	own := in.Guards.Always(in.Guards.Or(stopped, in.Guards.Not(leading)), ^configuration)
	if refused := in.Guards.And(own, leading); refused != leading && in.Guards.Mentions(refused, configuration) {
		in.Guards.RuleOut(refused)
	}
}

var builtinBases = map[string]string{
	"KeyError": "LookupError", "IndexError": "LookupError", "FileNotFoundError": "OSError", "NotImplementedError": "RuntimeError",
	"ZeroDivisionError": "ArithmeticError", "ModuleNotFoundError": "ImportError",
}

// basesOf names the bases of an exception class that the running module defines or imports.
func (in *Interp) basesOf(name string) (names []string) {
	if len(in.tries) == 0 || name == "" {
		return nil
	}
	if class, ok := in.global(in.frame.module, name).(*py.Class); ok {
		for _, base := range class.MRO {
			names = append(append(names, base.Name), base.UnknownBases...)
		}
	}
	return names
}

func (in *Interp) execRaise(s *syntax.Raise) {
	class := lastName(s.Value)
	if call, ok := s.Value.(*syntax.Call); ok && class == "SystemExit" {
		in.evalArgs(call.Args)
	}
	if !in.Throw(class, in.basesOf(class)...) {
		in.Halt()
	}
}

// rejects reports whether an arm of an if statement does nothing but refuse its input.
func (in *Interp) rejects(arm []syntax.Stmt) bool {
	if len(arm) == 0 || len(arm) > 3 {
		return false
	}
	switch last := arm[len(arm)-1].(type) {
	case *syntax.Raise:
		class := lastName(last.Value)
		return class != "SystemExit" && !in.Catches(class)
	case *syntax.Assert:
		constant, ok := last.Test.(*syntax.Constant)
		return ok && (constant.Value == false || constant.Value == int64(0))
	}
	return false
}

// try runs body, and returns the paths that each handler caught.
func (in *Interp) try(statement *syntax.Try, classes [][]string, body func()) []guard.Guard {
	try := &attempt{frame: in.frame, statement: statement, classes: classes, caught: make([]guard.Guard, len(classes))}
	in.tries = append(in.tries, try)
	body()
	in.tries = in.tries[:len(in.tries)-1]
	for _, caught := range try.caught {
		in.Raised = in.Guards.Unless(in.Raised, caught)
	}
	return try.caught
}

// catching returns what body gives, absent on the paths where it raises the class.
func (in *Interp) catching(class string, body func() py.Value) py.Value {
	var result py.Value
	entry := in.Paths
	caught := in.try(nil, [][]string{{class}}, func() { result = body() })[0]
	if caught == guard.False {
		return result
	}
	in.Paths = in.Guards.Unless(entry, in.Raised)
	return in.Either(caught, nil, result)
}

func (in *Interp) execTry(s *syntax.Try) {
	entry := in.Paths
	classes := make([][]string, len(s.Handlers))
	for i, handler := range s.Handlers {
		classes[i] = caughtNames(handler.Class)
	}
	caught := in.try(s, classes, func() { in.block(s.Body) })
	in.block(s.Else)
	after := in.Paths
	for i, handler := range s.Handlers {
		if in.Paths = caught[i]; in.Paths == guard.False {
			continue
		}
		if handler.Target != nil {
			in.bind(handler.Target, in.Derived())
		}
		in.block(handler.Body)
		after = in.Guards.Or(after, in.Paths)
	}
	if len(s.Finally) > 0 {
		// A call that is being abandoned still puts back what it changed.
		abandoning := in.abandoning
		in.Paths, in.abandoning = entry, nil
		in.block(s.Finally)
		in.abandoning = cmp.Or(abandoning, in.abandoning)
		after = in.Guards.And(after, in.Paths)
	}
	in.Paths = after
}
