package optable

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEveryLineIsFoundAndWellFormed(t *testing.T) {
	lines := map[string]int{}
	for line := range strings.Lines(table) {
		if line[0] != '#' {
			lines[nameOf(line)]++
		}
	}
	if len(lines) < 800 {
		t.Errorf("the table has only %d names", len(lines))
	}
	for name, count := range lines {
		forms := Lookup(name)
		if len(forms) != count {
			t.Errorf("%s: found %d of %d forms", name, len(forms), count)
		}
		for i, op := range forms {
			if (op.When.Is == Always) != (i == count-1) {
				t.Errorf("%s: the last form, and no other, must be unconditional", name)
			}
			checkIndexes(t, op)
		}
	}
}

func checkIndexes(t *testing.T, op *Op) {
	t.Helper()
	for _, param := range op.Params {
		if slices.ContainsFunc(param.Saves, func(i int) bool { return op.Params[i].Kind == Other || i == op.Mutates }) {
			t.Errorf("%s: %s saves a mutated parameter, or one that is no tensor", op.Name, param.Name)
		}
		if slices.ContainsFunc(param.SavesResults, func(i int) bool { return i >= len(op.Results) }) {
			t.Errorf("%s: %s saves a result that does not exist", op.Name, param.Name)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	for _, name := range []string{"", "#", "A", "torch.mu", "torch.mul ", "torch.mul.x", "zzz"} {
		if forms := Lookup(name); forms != nil {
			t.Errorf("Lookup(%q) = %v", name, forms)
		}
	}
}

func TestKnownOperations(t *testing.T) {
	for _, want := range []struct {
		form int
		op   Op
	}{
		{0, Op{
			Name: "torch.nn.functional.linear", Returns: Single, Mutates: -1, Autocasts: true, KeepsRank: true, Node: "AddmmBackward0",
			Params: []Param{
				{Name: "input", Kind: Tensor, Flows: true, Frees: true, Saves: []int{1}},
				{Name: "weight", Kind: Tensor, Flows: true, Frees: true, Saves: []int{0}, UnlessPermuted: []int{0}},
				{Name: "bias", Kind: Tensor, Flows: true},
			},
			Results: []Result{{Differentiable: true}},
		}},
		{1, Op{
			Name: "Tensor.max", When: Condition{Param: 1, Is: IsGiven}, Returns: Tuple, Mutates: -1, Node: "MaxBackward0",
			Params: []Param{
				{Name: "input", Kind: Tensor, Flows: true, Frees: true, SavesResults: []int{1}}, {Name: "dim"}, {Name: "keepdim"},
			},
			Results: []Result{{Name: "values", Differentiable: true}, {Name: "indices", DType: Integer}},
		}},
		{0, Op{
			Name: "Tensor.reshape", Variadic: true, Returns: Single, Mutates: -1, Node: "ViewBackward0",
			Params:  []Param{{Name: "input", Kind: Tensor, Flows: true}, {Name: "shape"}},
			Results: []Result{{Alias: MaybeView, Differentiable: true}},
		}},
		{0, Op{
			Name: "torch.nn.init.zeros_", Returns: Single, Untracked: true, KeepsRank: true,
			Params: []Param{{Name: "tensor", Kind: Tensor}}, Results: []Result{{Alias: Same}},
		}},
	} {
		got := *Lookup(want.op.Name)[want.form]
		if got.Typing = nil; !reflect.DeepEqual(got, want.op) {
			t.Errorf("got  %+v\nwant %+v", got, want.op)
		}
	}
}

func TestMalformedLines(t *testing.T) {
	for _, line := range []string{
		"f | Always | x | plain",
		"f | y IsTrue | x | plain | -",
		"f | Always | x saves=y | plain | -",
		"f | Always | x saves-results=a | plain | -",
		"f | Always | x | single: fresh | -",
		"f | Always | x | plain | fast",
	} {
		if _, err := parseOp(line); err == nil {
			t.Errorf("%q parsed", line)
		}
	}
}
