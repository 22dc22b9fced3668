package infer

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
	"gradvet/internal/torch/tensor"
)

// resultDType returns the dtype of one result. The run for the first logs what the operation refuses.
func (c *call) resultDType(index int) *meta.Fact[meta.DType] {
	op := c.op
	switch {
	case c.isFactory:
		return c.factoryDType()
	case op.Typing == nil || c.args.Open || c.stem == "view" && !c.viewsSizes():
		return nil
	case op.Mutates < 0 && len(op.Results) > 0 && op.Results[0].Alias != optable.Fresh && op.Typing.Result(meta.Int32, 0) == meta.Int32 && op.Typing.Lead.Param == 0 && !op.Variadic:
		if dtype := gather(c.State, c.at(0), dtypeAspect); dtype.Only().Category() != meta.Complex && dtype.Only() != 0 {
			return dtype
		}
	}
	// An operation that is told a dtype casts its input first.
	if wanted := c.arg("dtype"); c.isGiven(wanted) != guard.False {
		return either(c.State, c.isGiven(wanted), c.ReadDType(wanted), nil)
	}
	return solve(c, func(c *call) (meta.DType, *meta.Origin) {
		dtype, origin := c.typeResult(index)
		if index > 0 {
			c.refusal = nil
		}
		return dtype, origin
	})
}

// viewsSizes reports whether view is given sizes, and not a dtype.
func (c *call) viewsSizes() bool {
	lone := c.args.At(1)
	if symbol, ok := lone.(*py.Symbol); ok {
		if _, isShape := symbol.Facts.(someShape); isShape {
			return true
		}
	}
	return len(c.args.Positional) > 2 || !slices.ContainsFunc(c.In.Alternatives(lone), func(a py.Guarded) bool { return py.AsList(a.Value) == nil && !isInteger(a.Value) })
}

// typed is an operand with its dtype, as the operation gets it.
type typed struct {
	*optable.Operand
	value  py.Value
	dtype  meta.DType
	origin *meta.Origin
	// isNumber says that it is one of Python's. Its dtype then only stands for a category, and is unknown if it has no effect.
	isNumber bool
}

// typedOperands lists the arguments whose dtypes matter, with the lead first. It returns nil if there is no lead. The next call overwrites the list.
func (c *call) typedOperands() (found []typed) {
	typing := c.op.Typing
	operands, whole := c.operands()
	found = c.typedRoom[:0]
	leadParam, leadAt := &c.op.Params[typing.Lead.Param], -1
	if at := slices.IndexFunc(operands, func(o operand) bool { return o.name == leadParam.Name }); at >= 0 {
		found = append(found, c.typed(&typing.Lead, operands[at].value, 0))
		leadAt = at
	} else if lead := c.at(typing.Lead.Param); leadParam.Kind == optable.Tensor && c.isNumber(lead) {
		found = append(found, c.typed(&typing.Lead, lead, 0))
	} else {
		return nil
	}
	for i := range typing.Operands {
		entry := &typing.Operands[i]
		param := &c.op.Params[entry.Param]
		if param.Kind != optable.TensorList && entry.Param != typing.Lead.Param {
			if one := c.typed(entry, c.at(entry.Param), found[0].dtype); one.value != nil {
				found = append(found, one)
			}
			continue
		}
		for at, o := range operands {
			if o.name == param.Name && at != leadAt {
				found = append(found, c.typed(entry, o.value, found[0].dtype))
			}
		}
		if !whole {
			found = append(found, typed{Operand: entry, value: c.In.Unknown()})
		}
	}
	return found
}

// typed reads one argument. Its value is nil if it is not given.
func (c *call) typed(entry *optable.Operand, v py.Value, lead meta.DType) typed {
	one := typed{Operand: entry, value: v}
	switch {
	case v == nil:
		return one
	case c.isNumber(v) && py.ClassOf(v) != py.BoolClass && (lead == 0 && entry.Role != optable.Leads || lead.Category() >= meta.Floating):
		one.isNumber = true // so a setting with several values does not split the run
		return one
	case tensor.Of(v) == nil && !c.isTensor(v):
		one.value = c.given(v)
	}
	if one.isNumber = one.value != nil && c.isNumber(one.value); one.isNumber {
		one.dtype, one.origin = c.dtypeOfData(one.value, 0), c.origin(meta.Default)
	} else if one.value != nil {
		one.dtype, one.origin = c.dtype(one.value)
	}
	return one
}

func (c *call) typeResult(index int) (meta.DType, *meta.Origin) {
	operands := c.typedOperands()
	if operands == nil {
		return c.op.Typing.Result(0, index), c.origin(meta.Default)
	}
	if c.mayBeArray() {
		return c.arrayResult(operands, index)
	}
	exact := c.applyAutocast(operands)
	c.checkDTypes(operands, exact)
	common, origin := c.commonDType(operands)
	if !exact {
		common = 0
	}
	dtype := c.op.Typing.Result(common, index)
	switch {
	case dtype == common:
		return dtype, origin
	case common.IsIntegral() && !dtype.IsIntegral() && c.promotesOtherwise():
		return 0, nil
	case common.IsIntegral() && dtype == meta.Float32:
		dtype, _ = pick(c, c.defaults.DType)
	}
	return dtype, c.origin(meta.Default)
}

// mayBeArray reports whether the receiver of a method or an operator may be one of NumPy's arrays, which have other rules.
func (c *call) mayBeArray() bool {
	return strings.HasPrefix(c.op.Name, "Tensor.") && !c.isTensor(c.at(0))
}

// arrayResult is the dtype on which NumPy and PyTorch agree: that of a mask, or the one floating dtype that all operands have.
func (c *call) arrayResult(operands []typed, index int) (meta.DType, *meta.Origin) {
	lead, typing := operands[0], c.op.Typing
	if typing.Result(0, index) == meta.Bool {
		return meta.Bool, c.origin(meta.Default)
	}
	differs := func(o typed) bool { return o.dtype != lead.dtype && (!o.isNumber || lead.dtype.IsIntegral()) }
	keeps := typing.Result(lead.dtype, index) == lead.dtype && (!lead.dtype.IsIntegral() || c.op.Results[0].Alias != optable.Fresh)
	if !keeps || slices.ContainsFunc(operands[1:], differs) || !c.applyAutocast(operands) || operands[0].dtype != lead.dtype {
		return 0, nil
	}
	return lead.dtype, lead.origin
}

// promotesOtherwise reports whether a pin demands a release from before today's rules of promotion.
func (st *State) promotesOtherwise() bool {
	return st.Host.SurelyBelow("torch", settings.Version{Major: 1, Minor: 7})
}

// commonDType returns the dtype that the operation works in, and the origin of the operand that has it.
func (c *call) commonDType(operands []typed) (meta.DType, *meta.Origin) {
	lead := operands[0]
	promoting, widens := append(make([]typed, 0, 4), lead), false
	for _, o := range operands[1:] {
		switch {
		case o.Role == optable.Free || o.isNumber && o.dtype == 0 && !lead.dtype.IsIntegral() && !lead.isNumber:
		case o.Role == optable.Equals && lead.dtype == 0 && !o.isNumber:
			lead, promoting[0] = o, o
		case o.Role == optable.Equals && o.dtype == 0:
		case (o.Role == optable.Equals || o.Role == optable.Unclear) && o.dtype != lead.dtype:
			return 0, nil
		default:
			promoting, widens = append(promoting, o), widens || o.Role == optable.Widens
		}
	}
	if !slices.ContainsFunc(promoting, func(o typed) bool { return o.dtype != lead.dtype }) {
		return lead.dtype, lead.origin
	}
	common := c.promote(promoting, widens)
	if c.promotesOtherwise() && (common != lead.dtype || lead.dtype == meta.Bool) {
		return 0, nil
	}
	if at := slices.IndexFunc(promoting, func(o typed) bool { return o.dtype == common }); at >= 0 {
		return common, promoting[at].origin
	}
	return common, c.origin(meta.Default)
}

// promote is torch.result_type. Where a tensor may or may not have dimensions, both must give the same.
func (c *call) promote(operands []typed, widens bool) meta.DType {
	const mostOpen = 4
	var sure meta.Promotion
	var open []meta.DType
	for _, o := range operands {
		switch {
		case o.dtype == 0:
			return 0
		case o.isNumber:
			sure.Number = meta.Join(sure.Number, o.dtype)
		case widens || c.shape(o.value).LeastRank() > 0:
			sure.Dimensioned = meta.Join(sure.Dimensioned, o.dtype)
		case c.shape(o.value).HasRank(0):
			sure.Scalar = meta.Join(sure.Scalar, o.dtype)
		default:
			open = append(open, o.dtype)
		}
	}
	if len(open) > mostOpen {
		return 0
	}
	var common meta.DType
	for choice := range 1 << len(open) {
		all := sure
		for i, dtype := range open {
			if choice>>i&1 == 0 {
				all.Dimensioned = meta.Join(all.Dimensioned, dtype)
			} else {
				all.Scalar = meta.Join(all.Scalar, dtype)
			}
		}
		if choice > 0 && all.Result() != common {
			return 0
		}
		common = all.Result()
	}
	return common
}
