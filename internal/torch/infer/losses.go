package infer

import (
	"gradvet/internal/torch/meta"
)

var lossRules = map[string]shapeRule{
	"mse_loss l1_loss smooth_l1_loss huber_loss":            (*call).regressionLoss,
	"binary_cross_entropy binary_cross_entropy_with_logits": (*call).binaryLoss,
	"cross_entropy nll_loss":                                (*call).classLoss,
	"kl_div": func(c *call) *meta.Shape {
		return c.reduceLoss(c.broadcast(c.at(0), c.at(1), c.shape(c.at(0)), c.shape(c.at(1))))
	},
}

// reduceLoss returns the shape of a loss whose terms have the given one.
func (c *call) reduceLoss(terms *meta.Shape) *meta.Shape {
	switch reduction := c.given(c.arg("reduction")); {
	case c.given(c.arg("reduce")) != nil:
		return nil
	case reduction == nil || reduction == "mean" || reduction == "sum" || reduction == "batchmean":
		if terms != nil && terms.Outer != nil && !terms.Outer.Asked {
			c.noteAveraged(terms.Outer)
		}
		return contiguous()
	case reduction == "none":
		return withOrder(terms, "")
	}
	return nil
}

func (c *call) regressionLoss() *meta.Shape {
	input, target := c.shape(c.at(0)), c.shape(c.at(1))
	terms := c.broadcast(c.at(0), c.at(1), input, target)
	// PyTorch itself warns of shapes that differ here, so no inserted dimension shows that the broadcast is meant.
	if _, _, differs := mismatch(input, target); terms != nil && terms.Outer != nil && (differs || terms.Outer.At == c.In.Here() || input.Size(-1).IsOne() || target.Size(-1).IsOne()) {
		terms = new(*terms)
		terms.Outer = new(*terms.Outer)
		terms.Outer.Asked = false
	}
	return c.reduceLoss(terms)
}

func (c *call) binaryLoss() *meta.Shape {
	input, target := c.shape(c.at(0)), c.shape(c.at(1))
	if a, b, differs := mismatch(input, target); differs && c.stem == "binary_cross_entropy" {
		// Until 1.7 it only warned, if the numbers of elements were equal.
		c.since(c.refuseShapes("ValueError: Using a target size that is different to the input size is deprecated", c.at(0), c.at(1), a, b), 1, 7)
	} else if differs {
		c.refuseShapes("ValueError: Target size must be the same as input size", c.at(0), c.at(1), a, b)
	}
	if input == nil {
		input = target
	}
	return c.reduceLoss(withoutOuter(input))
}

// classLoss takes either class indices, which lack the input's second dimension, or probabilities of the input's own shape.
func (c *call) classLoss() *meta.Shape {
	input, target := c.shape(c.at(0)), c.shape(c.at(1))
	rank, closed := input.Rank()
	if !closed || rank < 2 {
		return c.reduceLoss(nil)
	}
	c.checkWidth("RuntimeError: weight tensor should be defined either for all classes or no classes", "classes", c.at(0), c.arg("weight"), input.Size(1), c.shape(c.arg("weight")).Size(-1))
	terms := &meta.Shape{Sizes: append([]meta.Size{input.Sizes[0]}, input.Sizes[2:]...)}
	a, b, notIndices := mismatch(terms, target)
	if _, _, notProbabilities := mismatch(input, target); notIndices && (notProbabilities || c.stem == "nll_loss") {
		raises := "ValueError: Expected input batch_size to match target batch_size"
		if !target.HasRank(rank - 1) {
			raises = "RuntimeError: 0D or 1D target tensor expected, multi-target not supported"
		}
		c.refuseShapes(raises, c.at(0), c.at(1), a, b)
	}
	return c.reduceLoss(terms)
}
