package unknown

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
)

// noteLoop logs a call that may start the training loop of a library without a model.
// The object is the receiver, or the method itself if an instance has it from an unknown base.
func (uc *Calls) noteLoop(object *py.Symbol, method string, arguments []py.Value, isInherited bool) {
	if method != "fit" && method != "train" || uc.In.InLibrary() || nn.IsOpaqueModule(object) ||
		object.Loss == nil || object.Loss.Reason != precision.Unmodelled {
		return
	}
	handed := slices.Concat(arguments, uc.holdings[causeOf(object.Loss)])
	uc.Log.Add(&event.UnknownLoop{Moment: uc.Now(), Loss: object.Loss, HasProjectCode: isInherited || slices.ContainsFunc(handed, mayBeNetwork)})
}

func mayBeNetwork(v py.Value) bool {
	instance, ok := v.(*py.Instance)
	return ok && instance.Class.Has("forward") || nn.IsOpaqueModule(v)
}
