package unknown

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// convertsArguments lists NumPy's functions that make an array of each leading argument, by the number of such arguments.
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
func (uc *Calls) callNumpy(path string, given *py.List) py.Value {
	name, arguments := strings.TrimPrefix(path, "numpy."), given.Values()
	count := 0
	switch {
	case len(arguments) == 0:
	case strings.HasPrefix(name, "savez"):
		count = len(arguments)
	case slices.Contains(convertsArguments[2], name):
		count = min(2, len(arguments))
	case slices.Contains(convertsArguments[1], name), py.AsList(arguments[0]) != nil && slices.Contains(convertsLists, name):
		count = 1
	}
	for _, argument := range arguments[:count] {
		// A dict becomes an array of one object.
		if uc.tensors.KindOf(argument) >= tensor.MayCarryGraph || py.AsList(argument) != nil {
			uc.engine.CheckConversion(name, argument)
		}
	}
	array := uc.In.Derived(arguments...)
	uc.tensors.Attach(array)
	return array
}
