package ops

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// trace gives an operation's result the taints of its operands, and notices where a graph ends.
func (a *application) trace(result *py.Symbol, n *tensor.Node, kind optable.Result, operands []tensor.Operand) {
	var gathered *tensor.Gathering
	alone := false
	for _, o := range operands {
		result.PerRank = result.PerRank || o.Via.PerRank
		if result.Batch == nil {
			result.Batch = o.Via.Batch
		}
		if from, ok := o.Via.Origin.(*tensor.Gathering); ok {
			gathered, alone = from, alone || !a.tensors.IsAttached(o)
		}
	}
	result.PerRank = result.PerRank || a.tensors.SeedsDiffer && slices.Contains(randomFactories, n.Name)
	a.traceConstant(result, n.Operation, operands)
	if kind.Differentiable {
		tensor.Of(result).Own().InheritFrozen(operands)
	}
	switch {
	case !kind.Differentiable:
		a.markCutOf(result, n.Name, operands)
	case gathered != nil:
		a.traceGathered(result, n, gathered, alone)
	case n.Live == guard.False:
		a.tensors.MarkNoGrad(result, n.Operation, operands)
	}
}

// traceConstant follows a tensor of plain numbers through the arithmetic that sums and weights a loss. Of several, it keeps the latest.
func (a *application) traceConstant(result *py.Symbol, op *event.Operation, operands []tensor.Operand) {
	v := tensor.Of(result).Own()
	switch op.Name {
	case "zeros", "new_zeros", "zeros_like":
		v.Constant = op
	case "tensor", "new_tensor":
		if a.isLiteral(a.call.At(len(a.call.Positional) - 1)) {
			v.Constant = op
		}
	case "+", "*", "/", "sum", "mean":
		for _, o := range operands {
			if o.Constant != nil && (v.Constant == nil || o.Constant.Clock > v.Constant.Clock) {
				v.Constant = o.Constant
			}
		}
	}
}

func (a *application) isLiteral(data py.Value) bool {
	if list := py.AsList(data); list != nil {
		return !slices.ContainsFunc(list.Values(), func(item py.Value) bool { return !py.IsConstant(item) })
	}
	return py.IsConstant(data)
}

var randomFactories = []string{"rand", "randn", "randint", "randperm", "rand_like", "randn_like", "normal", "bernoulli", "multinomial"}

// markCutOf tells the operations that keep their input's values from those that only take its shape.
func (a *application) markCutOf(result *py.Symbol, name string, operands []tensor.Operand) {
	switch {
	case strings.HasPrefix(name, "new_") && name != "new_tensor", strings.HasSuffix(name, "_like"):
		result.Origin, result.PerRank = nil, a.tensors.SeedsDiffer && slices.Contains(randomFactories, name)
	case name == "tensor":
		a.tensors.MarkCut(result, "torch.tensor", a.tensors.Contents(a.call.Get(0, "data")))
	default:
		a.tensors.MarkCut(result, name, operands)
	}
}

func (a *application) traceGathered(result *py.Symbol, n *tensor.Node, gathered *tensor.Gathering, alone bool) {
	if result.Origin = gathered; gathered.Use == nil {
		gathered.Use = n.Operation
	}
	if n.Live == guard.False || !alone {
		return
	}
	switch n.Name {
	case "cat", "concat", "concatenate", "stack", "vstack":
		result.Origin = nil // the local shard has been put back
	case "+":
		gathered.IsTerm = true
	}
}
