package torch

import (
	"strings"

	"gradvet/internal/python/eval"
	"gradvet/internal/torch/optable"
)

// einsum saves its operands themselves only where it needs no reshaping to become a batched product.
func (w *World) einsum(call args) value {
	operands := call.After(1)
	if list := eval.AsList(operands.At(0)); list != nil {
		operands = eval.Positional(list.Values()...)
	}
	if len(operands.Positional) == 2 && isPlainProduct(w.text(call.At(0))) {
		product := *optable.Lookup("torch.bmm")[0]
		product.Name, product.Node = "torch.einsum", ""
		return w.applyForm(&product, operands)
	}
	return w.applyNamed("torch.einsum", w.in.Prepend(call.At(0), operands))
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
