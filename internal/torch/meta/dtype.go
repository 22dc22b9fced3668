package meta

import "slices"

// DType is the type of a tensor's elements.
type DType uint8

// The dtypes, in the order of promotion.
const (
	Bool DType = iota + 1
	Uint8
	Int8
	Int16
	Int32
	Int64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
)

var (
	dtypeNames = []string{"", "bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"}
	// scalarNames are those of PyTorch's messages, and of its classes such as FloatTensor.
	scalarNames = []string{"", "Bool", "Byte", "Char", "Short", "Int", "Long", "Half", "BFloat16", "Float", "Double", "ComplexFloat", "ComplexDouble"}
)

// ParseDType reads a name such as float32.
func ParseDType(name string) DType { return DType(max(0, slices.Index(dtypeNames, name))) }

// ParseScalarName reads a name such as Float.
func ParseScalarName(name string) DType { return DType(max(0, slices.Index(scalarNames, name))) }

func (d DType) String() string { return dtypeNames[d] }

// ScalarName is the name in PyTorch's messages, such as Float.
func (d DType) ScalarName() string { return scalarNames[d] }

// Equal implements Aspect.
func (d DType) Equal(other DType) bool { return d == other }

// Category is a rank among dtypes. A number, or a tensor without dimensions, promotes another tensor only across categories.
type Category uint8

// The categories.
const (
	Boolean Category = iota + 1
	Integer
	Floating
	Complex
)

// Category returns 0 for an unknown dtype.
func (d DType) Category() Category {
	switch {
	case d >= Complex64:
		return Complex
	case d >= Float16:
		return Floating
	case d >= Uint8:
		return Integer
	}
	return Category(d)
}

// IsIntegral reports whether tensors of the dtype can have no gradient.
func (d DType) IsIntegral() bool { return d != 0 && d < Float16 }

// IsFloating reports whether it is known to be a real floating-point type.
func (d DType) IsFloating() bool { return d.Category() == Floating }

// IsHalf reports whether it is one of the two floating types of 16 bits.
func (d DType) IsHalf() bool { return d == Float16 || d == BFloat16 }

// Promote is torch.promote_types.
func Promote(a, b DType) DType {
	switch a, b = min(a, b), max(a, b); {
	case a == 0:
		return 0
	case a == Uint8 && b == Int8:
		return Int16
	case a == Float16 && b == BFloat16:
		return Float32
	case a == Float64 && b == Complex64:
		return Complex128
	}
	return b
}

// Join is Promote for a dtype that starts as none.
func Join(sofar, next DType) DType {
	if sofar == 0 {
		return next
	}
	return Promote(sofar, next)
}

// Promotion holds the joined dtypes of a call's tensors with dimensions, of those without, and of its numbers. Zero is none.
type Promotion struct{ Dimensioned, Scalar, Number DType }

// Result is torch.result_type. It is unknown where a complex scalar meets a real tensor.
func (p Promotion) Result() (result DType) {
	for _, dtype := range [...]DType{p.Dimensioned, p.Scalar, p.Number} {
		if dtype.Category() == Complex && result.Category() == Floating {
			return 0
		} else if dtype.Category() > result.Category() {
			result = dtype
		}
	}
	return result
}
