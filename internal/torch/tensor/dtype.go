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

// IsIntegral reports whether a dtype, a tensor type or a tensor is surely one of integers or of booleans.
func (st *State) IsIntegral(v py.Value) bool {
	v = st.In.Plain(v)
	if t := Of(v); t != nil {
		return t.IsCertain && t.DType.IsIntegral()
	}
	name := strings.ToLower(strings.TrimSuffix(DTypeName(v), "Tensor"))
	return strings.HasPrefix(strings.TrimPrefix(name, "u"), "int") || slices.Contains([]string{"long", "short", "char", "byte", "bool"}, name)
}

// DTypeName returns the name of a dtype or of a class such as FloatTensor, which may be given as a string, or "".
func DTypeName(dtype py.Value) string {
	switch dtype := dtype.(type) {
	case *py.Symbol:
		if strings.HasPrefix(dtype.Path, "torch.") {
			return dtype.Name
		}
	case string:
		if strings.HasPrefix(dtype, "torch.") {
			return dtype[strings.LastIndexByte(dtype, '.')+1:]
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
