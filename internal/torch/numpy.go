package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
)

// NumPy's functions that make an array of each leading argument, by the number of such arguments.
var convertsArguments = map[int][]string{
	1: strings.Fields(`array asarray asanyarray ascontiguousarray float32 float64 copy stack vstack hstack dstack column_stack
		median average argmax argmin argsort sort clip round abs absolute exp log log2 log10 sqrt square tanh sign floor ceil
		sin cos tan arcsin arccos arctan sinh cosh log1p expm1 exp2 fabs rint trunc deg2rad rad2deg reciprocal negative
		isnan isfinite isinf unique histogram cumsum transpose ravel nanmean corrcoef cov where diff linalg.norm`),
	2: strings.Fields(`append power arctan2 hypot dot matmul maximum minimum add subtract multiply divide allclose isclose save savetxt`),
}

// convertsLists are those that call a tensor's own method, but convert a list of tensors.
var convertsLists = strings.Fields(`concatenate mean sum std var min max squeeze`)

// callNumpy checks the arguments that one of NumPy's functions converts, and returns its array.
func (w *World) callNumpy(path string, given *eval.List) value {
	name, arguments := strings.TrimPrefix(path, "numpy."), given.Values()
	count := 0
	switch {
	case len(arguments) == 0:
	case strings.HasPrefix(name, "savez"):
		count = len(arguments)
	case slices.Contains(convertsArguments[2], name):
		count = min(2, len(arguments))
	case slices.Contains(convertsArguments[1], name), eval.AsList(arguments[0]) != nil && slices.Contains(convertsLists, name):
		count = 1
	}
	for _, argument := range arguments[:count] {
		// A dict becomes an array of one object.
		if w.tensorness(argument) >= mayCarryGraph || eval.AsList(argument) != nil {
			w.checkConversion(name, argument)
		}
	}
	array := w.in.Derived(arguments...)
	w.attach(array)
	return array
}

func (w *World) checkConversion(function string, converted value) {
	if !w.in.Possible(w.recording) || w.in.Catches("RuntimeError") {
		return
	}
	operands := slices.DeleteFunc(w.contents(converted), func(o operand) bool { return !w.isAttached(o) })
	requires := w.surelyRequires(operands)
	if requires = w.guards.And(requires, w.recording); requires != guard.False {
		conversion := &event.NumpyConversion{Moment: w.moment(), Requires: requires, Function: function, Tensor: describe(operands[0].via, operands[0].variable)}
		w.fail(w.guards.And(conversion.Guard, requires), conversion)
	}
}

// surelyRequires discounts the modules that could not be followed, which may be frozen unless an optimizer has them,
// and the calls that were only guessed to be modules, which may detach.
func (w *World) surelyRequires(operands []operand) guard.Guard {
	start := &node{}
	w.connect(start, operands, guard.True)
	reached := w.survey(start.edges)
	requires, known := w.requires(operands), guard.False
	unproven := w.guards.Mentions(requires, guard.Unproven)
	for _, v := range reached {
		if v.Guessed {
			requires = w.guards.Unless(requires, v.runs)
		}
		if v.leaf != nil && (!v.leaf.leaf.Summary || v.leaf.leaf.Optimized) {
			known = w.guards.Or(known, v.runs)
		}
	}
	if unproven {
		return w.guards.And(requires, known)
	}
	return requires
}
