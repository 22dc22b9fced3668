package infer

import (
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

func (c *call) resultDType() *meta.Fact[meta.DType] {
	switch result := c.op.Results; {
	case isFactory(c.op):
		return c.factoryDType()
	case len(result) == 0:
	case result[0].DType == optable.Boolean && c.stem != "any" && c.stem != "all":
		return meta.Sure(meta.Bool, c.origin(meta.Default))
	case result[0].Alias != optable.Fresh && result[0].DType == optable.Inherited && c.stem != "view":
		return gather(c.State, c.at(0), dtypeAspect)
	}
	return nil
}
