package meta

import (
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/site"
)

// Symbol stands for a positive size that is not known. The zero Symbol is none.
type Symbol uint32

// Batch marks a symbol for the size of a batch, which is not always 1.
const Batch Symbol = 1 << 31

// Size is the length of a dimension: a positive constant times some symbols.
type Size struct {
	Factor int64
	// Symbols are in falling order, so the unused places come last.
	Symbols [3]Symbol
	// Inserted says that the project asked for this dimension of length 1, as it does to broadcast on purpose.
	Inserted bool
	// At is where the size was given.
	At *site.Site
}

// Constant returns a known size. An empty dimension is unknown, since many operations make an exception for it.
func Constant(length int64, at *site.Site) Size {
	if length <= 0 || length > 1<<40 {
		return Size{}
	}
	return Size{Factor: length, At: at}
}

// Size returns the size that a symbol stands for.
func (s Symbol) Size() Size { return Size{Factor: 1, Symbols: [3]Symbol{s}} }

// IsKnown reports whether it is a constant or has symbols.
func (s Size) IsKnown() bool { return s.Factor != 0 }

// Length returns the size if it is a constant.
func (s Size) Length() (int64, bool) { return s.Factor, s.IsKnown() && s.Symbols[0] == 0 }

// IsOne reports whether it is surely 1.
func (s Size) IsOne() bool { return s.Factor == 1 && s.Symbols[0] == 0 }

// IsSeveral reports whether it is more than 1, at least for some batch.
func (s Size) IsSeveral() bool { return s.Factor > 1 || s.Symbols[0]&Batch != 0 }

// Is reports whether two sizes are surely equal.
func (s Size) Is(other Size) bool {
	return s.IsKnown() && s.Factor == other.Factor && s.Symbols == other.Symbols
}

// Differs reports whether two sizes are unequal, at least for some batch.
func (s Size) Differs(other Size) bool {
	if s.IsOne() || other.IsOne() {
		return s.IsSeveral() || other.IsSeveral()
	}
	return s.IsKnown() && other.IsKnown() && s.Factor != other.Factor && s.Symbols == other.Symbols
}

// Times returns the product.
func (s Size) Times(other Size) Size {
	if !s.IsKnown() || !other.IsKnown() || s.Factor > 1<<40/other.Factor {
		return Size{}
	}
	if s.IsOne() {
		s.At = other.At
	}
	s.Factor, s.Inserted = s.Factor*other.Factor, false
	for _, symbol := range other.Symbols {
		if symbol == 0 {
			break
		}
		if s.Symbols[len(s.Symbols)-1] != 0 {
			return Size{}
		}
		at := slices.IndexFunc(s.Symbols[:], func(own Symbol) bool { return own < symbol })
		copy(s.Symbols[at+1:], s.Symbols[at:])
		s.Symbols[at] = symbol
	}
	return s
}

// Over returns the quotient, or an unknown size unless the division surely leaves no remainder.
func (s Size) Over(divisor Size) Size {
	if !s.IsKnown() || !divisor.IsKnown() || s.Factor%divisor.Factor != 0 {
		return Size{}
	}
	s.Factor, s.Inserted = s.Factor/divisor.Factor, false
	for _, symbol := range divisor.Symbols {
		if symbol == 0 {
			break
		}
		at := slices.Index(s.Symbols[:], symbol)
		if at < 0 {
			return Size{}
		}
		copy(s.Symbols[at:], s.Symbols[at+1:])
		s.Symbols[len(s.Symbols)-1] = 0
	}
	return s
}

// Plus returns the sum.
func (s Size) Plus(other Size) Size {
	if !s.IsKnown() || !other.IsKnown() || s.Symbols != other.Symbols {
		return Size{}
	}
	return Size{Factor: s.Factor + other.Factor, Symbols: s.Symbols, At: s.At}
}

// Product multiplies some sizes.
func Product(sizes []Size) Size {
	product := Size{Factor: 1}
	for _, size := range sizes {
		product = product.Times(size)
	}
	return product
}

// String writes B for a batch, and ? for any other size that is not known.
func (s Size) String() string {
	var parts []string
	if s.Factor > 1 || s.IsOne() {
		parts = append(parts, strconv.FormatInt(s.Factor, 10))
	}
	if s.Symbols[0]&Batch != 0 {
		parts = append(parts, "B")
	}
	if !s.IsKnown() || slices.ContainsFunc(s.Symbols[:], func(symbol Symbol) bool { return symbol != 0 && symbol&Batch == 0 }) {
		parts = append(parts, "?")
	}
	return strings.Join(parts, "*")
}
