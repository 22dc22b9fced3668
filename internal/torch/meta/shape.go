package meta

import (
	"slices"
	"strings"

	"gradvet/internal/site"
)

// Shape holds a tensor's sizes, and how its elements lie in memory. Nil is unknown.
type Shape struct {
	Sizes []Size
	// Open says that any number of unknown dimensions may come before Sizes.
	Open  bool
	Order Order
	// Pass is the pass of the loops in which the shape was worked out.
	Pass *site.Pass
	// OfParameter says that it is a parameter's own.
	OfParameter bool
	// Outer is the broadcast that has made a matrix of a column and a vector, in this tensor or in one that it has the shape of.
	Outer *Outer
}

// Outer is a broadcast that has expanded both of its operands.
type Outer struct {
	At          *site.Site
	Name        string
	Left, Right *Shape
	// Column is where the operand with the dimension of length 1 was made, or nil.
	Column *site.Site
	// Asked says that the project has inserted the dimension of length 1 itself.
	Asked bool
}

// Order lists the dimensions of a tensor without gaps, from the outermost in memory to the innermost. It is empty if that is not known.
// The leading dimensions of an open shape lie outside all these.
type Order string

const ascending = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b"

// MaxRank bounds the dimensions of a known shape.
const MaxRank = len(ascending)

// Contiguous returns the usual order.
func Contiguous(rank int) Order { return Order(ascending[:min(rank, MaxRank)]) }

// IsContiguous reports whether the order is known to be the usual one.
func (s *Shape) IsContiguous() bool {
	return s != nil && s.Order == Contiguous(len(s.Sizes)) && (s.Order != "" || !s.Open)
}

// Rank returns the number of dimensions, if that is known.
func (s *Shape) Rank() (int, bool) {
	if s == nil {
		return 0, false
	}
	return len(s.Sizes), !s.Open
}

// HasRank reports whether it has exactly so many dimensions.
func (s *Shape) HasRank(rank int) bool { return s != nil && !s.Open && len(s.Sizes) == rank }

// LeastRank returns the number of dimensions that it surely has.
func (s *Shape) LeastRank() int {
	rank, _ := s.Rank()
	return rank
}

// Axis returns the index in Sizes of a dimension, which counts from the end if it is negative.
func (s *Shape) Axis(dim int64) (axis int, known bool) {
	if s == nil || dim >= 0 && s.Open {
		return 0, false
	}
	if dim < 0 {
		dim += int64(len(s.Sizes))
	}
	return int(dim), dim >= 0 && dim < int64(len(s.Sizes))
}

// Size returns the size of a dimension, which counts from the end if it is negative.
func (s *Shape) Size(dim int64) Size {
	if axis, known := s.Axis(dim); known {
		return s.Sizes[axis]
	}
	return Size{}
}

// Equal implements Aspect.
func (s *Shape) Equal(other *Shape) bool {
	if s == other || s == nil || other == nil {
		return s == other
	}
	return s.Open == other.Open && s.Order == other.Order && s.Outer == other.Outer && s.OfParameter == other.OfParameter && s.Pass == other.Pass &&
		slices.EqualFunc(s.Sizes, other.Sizes, func(a, b Size) bool { return a.Factor == b.Factor && a.Symbols == b.Symbols })
}

func (s *Shape) String() string {
	if s == nil {
		return ""
	}
	var parts []string
	if s.Open {
		parts = append(parts, "...")
	}
	for _, size := range s.Sizes {
		parts = append(parts, size.String())
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
