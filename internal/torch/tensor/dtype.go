package tensor

import (
	"slices"
	"strings"

	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
)

// DTypeOf tells the family of a dtype argument. Floating means float32, and Integer int64.
func (st *State) DTypeOf(dtype py.Value) optable.DType {
	switch DTypeName(st.In.Plain(dtype)) {
	case "float", "float32", "FloatTensor":
		return optable.Floating
	case "long", "int64", "LongTensor":
		return optable.Integer
	case "bool", "BoolTensor":
		return optable.Boolean
	}
	return optable.Inherited
}

// DTypeName returns the name of a dtype or of a class such as FloatTensor, or "".
func DTypeName(dtype py.Value) string {
	switch dtype := dtype.(type) {
	case *py.Symbol:
		if strings.HasPrefix(dtype.Path, "torch.") {
			return dtype.Name
		}
	case *py.Class:
		return dtype.Name
	}
	return ""
}

// NotePlacement looks at the arguments of to() or cuda().
func (st *State) NotePlacement(call py.Args) {
	values := call.Values()
	st.UsesDevice = st.UsesDevice || len(values) == 0 || slices.ContainsFunc(values, func(argument py.Value) bool {
		return slices.ContainsFunc(st.In.Alternatives(argument), func(a py.Guarded) bool {
			return st.In.Concrete(a.Value) != "cpu" && DTypeName(a.Value) == "" && py.ClassOf(a.Value) != eval.Builtin("bool")
		})
	})
}
