package host

import (
	"math"

	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
)

// mathFunction is one of those with which programs work out how many layers to build.
type mathFunction struct {
	// compute gives NaN for what it cannot work out exactly.
	compute   func(x float64, base value) float64
	isInteger bool
}

var mathFunctions = map[string]mathFunction{
	"math.ceil":  {func(x float64, _ value) float64 { return math.Ceil(x) }, true},
	"math.floor": {func(x float64, _ value) float64 { return math.Floor(x) }, true},
	"math.log2":  {compute: func(x float64, _ value) float64 { return exponentOfTwo(x) }},
	"math.log": {compute: func(x float64, base value) float64 {
		if number, _ := py.ToFloat(base); number != 2 {
			return math.NaN()
		}
		return exponentOfTwo(x)
	}},
}

// exponentOfTwo leaves other logarithms alone, whose last digit depends on the platform.
// So does that of math.log(x, 2) from the 29th power on.
func exponentOfTwo(x float64) float64 {
	if fraction, exponent := math.Frexp(x); fraction == 0.5 && exponent > 0 && exponent <= 29 {
		return float64(exponent - 1)
	}
	return math.NaN()
}

func (f mathFunction) run(in *eval.Interp, call args) value {
	unknown := in.Derived(call.Values()...)
	unknown.Class = py.FloatClass
	x, isNumber := py.ToFloat(in.Narrow(call.At(0)))
	result := f.compute(x, call.At(1))
	switch {
	case !isNumber || !(math.Abs(result) < py.Unbounded):
		return unknown
	case f.isInteger:
		return int64(result)
	}
	return result
}
