package unknown

import (
	"slices"
	"unicode"

	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/tensor"
)

// foreignOptimizer takes a library's class that is built from a list of parameters for an optimizer. It returns nil for any other call.
func (uc *Calls) foreignOptimizer(callee *py.Symbol, call py.Args) py.Value {
	params := call.Get(0, "params")
	if callee.Path == "" || callee.Name == "" || !unicode.IsUpper(rune(callee.Name[0])) || params == nil || !uc.listsParameters(params) {
		return nil
	}
	return uc.In.Call(uc.Class("torch.optim.Foreign"), py.Positional(params))
}

// listsParameters reports whether a value holds parameters, or groups of them, and nothing else.
func (uc *Calls) listsParameters(v py.Value) bool {
	if _, isGenerator := v.(*eval.Generator); !isGenerator && py.AsList(v) == nil {
		return false
	}
	items := uc.In.Live(uc.In.ToList(v))
	return len(items) > 0 && !slices.ContainsFunc(items, func(item py.Guarded) bool {
		if group := py.AsDict(item.Value); group != nil {
			return uc.In.Get(group, "params") == nil
		}
		t := tensor.Of(item.Value)
		return t == nil || len(t.Bases) == 0 || t.Own().Leaf == nil || !t.Own().Leaf.IsParameter
	})
}
