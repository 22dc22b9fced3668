package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/python/eval"
)

func init() {
	register(map[string]native{
		"_torch.shuffle":    (*World).shuffle,
		"_torch.note_batch": (*World).noteBatch,
		// A value that is not a constant may be another at each call.
		"_torch.constant_or_unknown": func(w *World, call args) value {
			if eval.IsConstant(call.At(0)) {
				return call.At(0)
			}
			return w.in.Unknown()
		},
	})
}

// shuffle(made_at, epoch_set_at, dataset, seed, epoch) begins a pass.
func (w *World) shuffle(call args) value {
	made := w.siteOf(call.At(0))
	if made == nil {
		return eval.None
	}
	pass := &event.Shuffle{Moment: w.moment(), Made: made, EpochSet: w.siteOf(call.At(1))}
	for i := range pass.Inputs {
		pass.Inputs[i] = alternatives(w.in.Alternatives(call.At(2 + i)))
	}
	w.Log.Add(pass)
	return pass
}

// noteBatch(pass, batch) is told of each batch that a loader gives, with the result of shuffle or None. It returns the batch.
func (w *World) noteBatch(call args) value {
	loaded := &event.BatchLoaded{Clock: w.in.Tick()}
	for _, alternative := range w.in.Alternatives(call.At(0)) {
		if pass, ok := alternative.Value.(*event.Shuffle); ok {
			loaded.Shuffles = append(loaded.Shuffles, pass)
			if batch, ok := call.At(1).(*eval.Symbol); ok {
				batch.Batch = pass
			}
		}
	}
	w.Log.Add(loaded)
	return call.At(1)
}
