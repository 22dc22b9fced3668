package ops

import (
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
)

// einsum saves its operands themselves only where it needs no reshaping to become a batched product.
func (dp *Dispatcher) einsum(call py.Args) py.Value {
	operands := call.After(1)
	if list := py.AsList(operands.At(0)); list != nil {
		operands = py.Positional(list.Values()...)
	}
	if len(operands.Positional) == 2 && isPlainProduct(dp.Text(call.At(0))) {
		product := *optable.Lookup("torch.bmm")[0]
		product.Name, product.Node = "torch.einsum", ""
		if !contracts(dp.Text(call.At(0))) {
			product.Typing = nil
		}
		return dp.applyForm(&product, operands)
	}
	return dp.applyNamed("torch.einsum", dp.In.Prepend(call.At(0), operands))
}

// contracts reports whether an equation of two operands sums over a dimension that both have. Only then must their dtypes be equal.
func contracts(equation string) bool {
	inputs, output, _ := strings.Cut(strings.ReplaceAll(equation, " ", ""), "->")
	left, right, _ := strings.Cut(inputs, ",")
	return strings.ContainsFunc(left, func(letter rune) bool {
		return strings.ContainsRune(right, letter) && !strings.ContainsRune(output, letter)
	})
}

// isPlainProduct reports whether each operand has at most one batch, one summed and one free dimension.
func isPlainProduct(equation string) bool {
	inputs, output, explicit := strings.Cut(strings.ReplaceAll(equation, " ", ""), "->")
	left, right, _ := strings.Cut(inputs, ",")
	simple := func(own, other string) bool {
		type role struct{ shared, kept bool }
		seen := map[role]bool{{}: true}
		for _, letter := range own {
			r := role{strings.ContainsRune(other, letter), strings.ContainsRune(output, letter)}
			if seen[r] {
				return false
			}
			seen[r] = true
		}
		return true
	}
	return explicit && simple(left, right) && simple(right, left)
}
