package meta

import "testing"

func TestPromotion(t *testing.T) {
	for _, test := range []struct {
		Promotion
		want DType
	}{
		{Promotion{Dimensioned: Promote(Float16, BFloat16)}, Float32},
		{Promotion{Dimensioned: Promote(Uint8, Int8)}, Int16},
		{Promotion{Dimensioned: Promote(Int64, Float16)}, Float16},
		{Promotion{Dimensioned: Promote(0, Float16)}, 0},
		{Promotion{Dimensioned: Float16, Scalar: Float64}, Float16},
		{Promotion{Dimensioned: Int32, Scalar: Float64, Number: Float32}, Float64},
		{Promotion{Dimensioned: Uint8, Number: Int64}, Uint8},
		{Promotion{Dimensioned: Bool, Number: Int64}, Int64},
		{Promotion{Scalar: Float16, Number: Float32}, Float16},
		{Promotion{Dimensioned: Float64, Scalar: Complex64}, 0},
	} {
		if got := test.Result(); got != test.want {
			t.Errorf("%+v gives %q, want %q", test.Promotion, got, test.want)
		}
	}
}

func TestEachDTypeHasItsNames(t *testing.T) {
	for dtype := Bool; dtype <= Complex128; dtype++ {
		if ParseDType(dtype.String()) != dtype || ParseScalarName(dtype.ScalarName()) != dtype {
			t.Errorf("%s is not read back", dtype)
		}
	}
	if got := ParseDType("float8"); got != 0 || got.Category() != 0 || got.IsIntegral() {
		t.Errorf("an unknown name gives %q", got)
	}
}

func TestDevicesDiffer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"cpu", "cuda"}: true, {"cuda:0", "cuda:1"}: true, {"cuda", "cuda:1"}: false, {"cpu", "cpu"}: false, {"cpu", "mps"}: false, {"cpu", "cuda:999"}: false,
	} {
		if got := ParseDevice(pair[0]).Differs(ParseDevice(pair[1])); got != want {
			t.Errorf("%v: got %t", pair, got)
		}
	}
}

func TestSizes(t *testing.T) {
	batch, other := (Batch | 1).Size(), Symbol(2).Size()
	number := func(length int64) Size { return Constant(length, nil) }
	for _, test := range []struct {
		size Size
		want string
	}{
		{batch.Times(number(4)), "4*B"},
		{batch.Times(number(6)).Over(number(3)), "2*B"},
		{batch.Times(other).Times(number(2)).Over(other), "2*B"},
		{batch.Plus(batch), "2*B"},
		{batch.Plus(number(1)), "?"},
		{number(6).Over(number(4)), "?"},
		{number(0), "?"},
		{number(1 << 30).Times(number(1 << 30)), "?"},
	} {
		if got := test.size.String(); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
	if !batch.Times(other).Is(other.Times(batch)) || !batch.Differs(batch.Plus(batch)) || !batch.Differs(number(1)) {
		t.Error("sizes with the same symbols must compare")
	}
	if batch.Differs(number(4)) || batch.Differs(other) || other.Differs(number(1)) || number(4).Differs(Size{}) {
		t.Error("a size that may be equal must not differ")
	}
}

func TestOpenShape(t *testing.T) {
	open := &Shape{Sizes: []Size{Constant(3, nil)}, Open: true}
	if open.Size(0).IsKnown() || open.Size(-2).IsKnown() || open.HasRank(1) || open.IsContiguous() {
		t.Error("nothing is known of the front of an open shape")
	}
	if got := open.String(); got != "[..., 3]" || open.Size(-1).Factor != 3 {
		t.Errorf("got %s", got)
	}
}
