package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// mixesHalves holds the operations whose kernels for CUDA take other mixtures with half precision than those for the CPU.
var mixesHalves = setOf("batch_norm instance_norm layer_norm group_norm rms_norm scaled_dot_product_attention ctc_loss")

// checkDTypes refuses what the table does, and what depends on more than dtypes. Exact is false if autocast may have cast some operands.
func (c *call) checkDTypes(operands []typed, exact bool) {
	lead := operands[0]
	if out := c.args.Named("out"); lead.isNumber || out != nil && out != py.None {
		return
	}
	if c.stem == "cross_entropy" || c.stem == "nll_loss" {
		c.checkClassTarget()
	}
	if exact && fillsWith[c.stem] != "" {
		c.checkFill(lead.value, lead.dtype, lead.origin)
	}
	if slices.ContainsFunc(operands, func(o typed) bool { return o.dtype.IsHalf() }) && mixesHalves[c.stem] {
		return
	}
	// Over a dimension of length 1 einsum only multiplies, and that promotes.
	if c.stem == "einsum" && slices.ContainsFunc(operands, func(o typed) bool { return slices.ContainsFunc(atLeast(c.shape(o.value), 0).Sizes, meta.Size.IsOne) }) {
		return
	}
	alone := true
	for _, o := range operands[1:] {
		alone = alone && (o.Role == optable.Free || o.dtype == lead.dtype)
		switch {
		case o.dtype == 0 || !exact && isAutocastable(o.dtype) && isAutocastable(lead.dtype):
		case o.isNumber:
			c.refuseOperand(o.RefusesNumber(lead.dtype, o.dtype.Category()), lead, o)
		default:
			c.refuseOperand(o.Refuses(lead.dtype, o.dtype), lead, o)
		}
	}
	if refusal := lead.Refuses(lead.dtype, lead.dtype); refusal != nil && alone {
		c.limitToReleases(c.refuse(event.DTypes, refusal.Raises, "does not take a tensor of "+lead.dtype.String(), c.dtypeSide(lead, true)), lead, lead)
	}
}

func (c *call) refuseOperand(refusal *optable.Refusal, lead, o typed) {
	if refusal == nil {
		return
	}
	name := c.op.Params[o.Param].Name
	takes := o.Takes(lead.dtype)
	var problem string
	var sides []event.Side
	switch {
	case strings.Contains(refusal.Raises, "can't be cast") && c.op.Mutates == 0:
		problem, sides = fmt.Sprintf("cannot write its result into a tensor of %s", lead.dtype), []event.Side{c.dtypeSide(lead, true)}
	case o.isNumber:
		problem = fmt.Sprintf("does not take a tensor of %s with %s", lead.dtype, [...]string{meta.Boolean: "a bool", meta.Integer: "an int", meta.Floating: "a float"}[o.dtype.Category()])
		sides = []event.Side{c.dtypeSide(lead, true)}
	case lead.dtype == 0 || len(takes) > 0 && !slices.ContainsFunc(takes, func(dtype meta.DType) bool { return !dtype.IsIntegral() }) && o.Role == optable.Free && c.op.Mutates != 0:
		problem, sides = fmt.Sprintf("gets %s of %s", dtypeRole(name), o.dtype), []event.Side{c.dtypeSide(o, true)}
		if len(takes) > 0 && takes[len(takes)-1].IsIntegral() {
			problem += ", but takes " + dtypeToName(takes).String()
		}
	default:
		problem = fmt.Sprintf("gets %s of %s and %s of %s", dtypeRole(c.op.Params[lead.Param].Name), lead.dtype, dtypeRole(name), o.dtype)
		// A network's dtype is meant, and so is float32.
		changesLead := name == "weight" || name == "bias" || name != "target" && o.dtype == meta.Float32
		sides = []event.Side{c.dtypeSide(lead, changesLead), c.dtypeSide(o, !changesLead)}
	}
	if refusal.InBackward {
		when := c.guard
		if refusal.Formerly {
			when = c.Guards.And(when, c.below(2, 11)) // mse_loss was mended after that release was cut
		}
		c.refuseInBackward(&event.Refused{Aspect: event.DTypes, When: when, Raises: refusal.Raises, Problem: problem + ", which its backward refuses", Sides: sides}, lead.value)
		return
	}
	c.limitToReleases(c.refuse(event.DTypes, refusal.Raises, problem, sides...), lead, o)
}

// dtypeToName picks the dtype to name among those that an index or a mask may have.
func dtypeToName(dtypes []meta.DType) meta.DType {
	if slices.Contains(dtypes, meta.Int64) {
		return meta.Int64
	}
	return dtypes[0]
}

func dtypeRole(param string) string {
	switch param {
	case "indices":
		return "an index"
	case "condition", "attn_mask":
		return "a mask"
	}
	return role(param)
}

// limitToReleases leaves out the releases that took what the probed ones refuse.
func (c *call) limitToReleases(refusal *event.Refused, lead, o typed) {
	switch {
	case o.dtype == meta.Uint8 && slices.Equal(o.Takes(lead.dtype), []meta.DType{meta.Bool}):
		c.since(refusal, 2, 1) // masks were bytes
	case c.op.Mutates == 0 && lead.dtype.IsIntegral() && strings.Contains(c.stem, "div"):
		c.since(refusal, 1, 6) // division of integers rounded
	case c.op.Mutates == 0 && o.isNumber:
		c.since(refusal, 1, 3) // a number took the tensor's dtype
	case lead.dtype == meta.Bool || o.dtype == meta.Bool:
		if c.promotesOtherwise() {
			c.since(refusal, 1, 2) // comparisons gave bytes
		}
	}
}

func (c *call) dtypeSide(o typed, suspect bool) event.Side {
	side := c.side(o.value, o.dtype.String(), o.origin)
	side.Suspect = suspect
	return side
}

// refuseInBackward leaves a refusal with the node that the call has made, for the backward that computes the input's gradient.
func (c *call) refuseInBackward(refusal *event.Refused, input py.Value) {
	if t := tensor.Of(c.result); t != nil && len(t.Bases) == 1 && len(t.Own().History) == 1 {
		node := t.Own().History[0].Node
		refusal.Operation = node.Operation
		refusal.When = c.Guards.And(refusal.When, c.tensors.RequiresGrad(c.tensors.Operands(input, false)))
		node.Refusals = append(node.Refusals, refusal)
	}
}

// checkClassTarget refuses a target whose dtype does not go with its rank: indices lack a dimension that probabilities have.
func (c *call) checkClassTarget() {
	target := typed{value: c.at(1)}
	if target.dtype, target.origin = c.dtype(target.value); target.dtype == 0 || c.stem == "nll_loss" {
		return
	}
	scores, classes := c.shape(c.at(0)), c.shape(target.value)
	inputRank, inputClosed := scores.Rank()
	switch rank, closed := classes.Rank(); {
	case !closed:
	case target.dtype.IsFloating() && inputRank > rank && (!inputClosed || inputRank == rank+1):
		c.refuse(event.DTypes, "RuntimeError: expected scalar type Long but found "+target.dtype.ScalarName(),
			fmt.Sprintf("gets class indices of %s, but takes int64", target.dtype), c.dtypeSide(target, true))
	case target.dtype.IsIntegral() && inputClosed && inputRank == rank && !slices.ContainsFunc(zip(scores, classes), mayDiffer):
		c.refuse(event.DTypes, "RuntimeError: Expected floating point type for target with class probabilities, got "+target.dtype.ScalarName(),
			fmt.Sprintf("takes a target of the scores' shape for probabilities, but gets one of %s", target.dtype), c.dtypeSide(target, true))
	}
}

func mayDiffer(pair [2]meta.Size) bool { return !pair[0].Is(pair[1]) }

// fillsWith names the parameter whose number an operation converts to the dtype of its result.
var fillsWith = map[string]string{"masked_fill": "value", "index_fill": "value", "full": "fill_value", "full_like": "fill_value", "new_full": "fill_value", "fill": "value"}

// checkFill refuses a finite number that float16 cannot hold.
func (c *call) checkFill(filled py.Value, dtype meta.DType, origin *meta.Origin) {
	const largestHalf = 65504
	if dtype != meta.Float16 {
		return
	}
	// The CPU fills a tensor of one element without the check.
	if c.stem != "masked_fill" && c.stem != "index_fill" && !slices.ContainsFunc(atLeast(c.shape(filled), 0).Sizes, meta.Size.IsSeveral) {
		return
	}
	if number, known := py.ToFloat(c.value(c.arg(fillsWith[c.stem]))); known && math.Abs(number) > largestHalf && !math.IsInf(number, 0) {
		c.refuse(event.DTypes, "RuntimeError: value cannot be converted to type at::Half without overflow",
			fmt.Sprintf("fills a tensor of float16 with %g, but that dtype holds no more than %d", number, largestHalf), c.side(filled, dtype.String(), origin))
	}
}

// checkMade refuses what a factory cannot do with the dtype of the tensor that it has made.
func (c *call) checkMade(result py.Value) {
	if c.isFactory && fillsWith[c.stem] != "" {
		check(c, func(c *call) {
			dtype, origin := c.dtype(result)
			c.checkFill(result, dtype, origin)
		})
	}
	if wanted := c.args.Named("requires_grad"); wanted != nil {
		c.CheckTrainable(c.name, result, c.In.Truth(wanted))
	}
}

// CheckTrainable logs the refusal to let a tensor of integers require a gradient.
func (st *State) CheckTrainable(name string, v py.Value, wanted guard.Guard) {
	if gather(st, v, dtypeAspect).Where(st.Guards, meta.DType.IsIntegral) == guard.False {
		return
	}
	check(&call{State: st, name: name}, func(c *call) {
		if dtype, origin := c.dtype(v); dtype.IsIntegral() && c.holds(wanted) {
			c.refuse(event.DTypes, "RuntimeError: only Tensors of floating point dtype can require gradients",
				fmt.Sprintf("asks for the gradient of a tensor of %s, which can have none", dtype), c.dtypeSide(typed{value: v, dtype: dtype, origin: origin}, true))
		}
	})
}

// checkIndexDTypes refuses an index of floats.
func (c *call) checkIndexDTypes(object py.Value, indices []py.Value) {
	for _, index := range indices {
		if dtype, origin := c.dtype(index); dtype.IsFloating() && c.isTensor(object) && c.isTensor(index) {
			c.refuse(event.DTypes, "IndexError: tensors used as indices must be long, int, byte or bool tensors",
				fmt.Sprintf("gets an index of %s, but takes int64 or bool", dtype), c.dtypeSide(typed{value: index, dtype: dtype, origin: origin}, true))
		}
	}
}

// checkPutDTypes refuses several values of another dtype, for the places that a tensor selects.
func (c *call) checkPutDTypes(object, assigned py.Value) {
	target, source := typed{value: object}, typed{value: assigned}
	target.dtype, target.origin = c.dtype(object)
	source.dtype, source.origin = c.dtype(assigned)
	if target.dtype != 0 && source.dtype != 0 && target.dtype != source.dtype && c.isTensor(object) && c.isTensor(assigned) {
		c.refuse(event.DTypes, fmt.Sprintf("RuntimeError: Index put requires the source and destination dtypes match, got %s for the destination and %s for the source", target.dtype.ScalarName(), source.dtype.ScalarName()),
			fmt.Sprintf("puts values of %s into a tensor of %s", source.dtype, target.dtype), c.dtypeSide(target, false), c.dtypeSide(source, false))
	}
}

// checkUnscaled is unscaled(param_groups, device): a gradient scaler on that device is about to divide their gradients.
func (st *State) checkUnscaled(args py.Args) py.Value {
	// A scaler for CUDA turns itself off on a machine without it.
	works := st.Guards.Or(st.Host.HasGPU(), st.ReadDevice(args.At(1)).Where(st.Guards, meta.Device.IsCPU))
	logged := guard.False
	for _, o := range st.tensors.Leaves(args.At(0)) {
		for dtype := range o.Meta.DType.Cases() {
			if dtype.Value != meta.Float16 {
				continue
			}
			if when := st.Guards.All(o.Guard, o.HasGrad, dtype.Guard, works); st.In.Possible(st.Guards.Unless(when, logged)) {
				logged = st.Guards.Or(logged, when)
				st.LogFailure(st.Guards.And(st.In.Paths, when), &event.HalfUnscaled{Operation: st.NewOperation("unscale_", ""), When: when, Origin: dtype.Origin})
			}
		}
	}
	return py.None
}
