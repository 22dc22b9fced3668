package tensor

import (
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

// DTypeOf tells the family of a dtype argument. Floating means float32, and Integer int64.
func (st *State) DTypeOf(dtype py.Value) optable.DType {
	switch NamedDType(st.In.Plain(dtype)) {
	case meta.Float32:
		return optable.Floating
	case meta.Int64:
		return optable.Integer
	case meta.Bool:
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
	return NamedDType(v).IsIntegral()
}

// NamedDType reads a dtype, or a class such as FloatTensor, which may be given as a string. Any other value gives the unknown dtype.
func NamedDType(v py.Value) meta.DType {
	var class string
	switch v := v.(type) {
	case *py.Instance:
		if name, ok := v.Attrs.Stored("_dtype").(string); ok && v.Class.Module != nil && v.Class.Module.IsModel {
			return meta.ParseDType(name)
		}
	case string:
		if strings.HasPrefix(v, "torch.") {
			class = v[strings.LastIndexByte(v, '.')+1:]
		}
	case *py.Class:
		class = v.Name
	}
	if scalar, isType := strings.CutSuffix(class, "Tensor"); isType {
		return meta.ParseScalarName(scalar)
	}
	return 0
}
