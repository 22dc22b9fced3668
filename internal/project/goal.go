package project

import (
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// LeadsToGoal implements eval.Loader.
func (r *Reader) LeadsToGoal(function *syntax.Function) bool {
	return summary.Of(function).Calls.HasAny("backward", "manual_backward", "zero_grad", "step", "train", "fit")
}
