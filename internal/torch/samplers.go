package torch

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// samplers tracks the passes over data loaders.
type samplers struct {
	// latest holds the last pass over a sampler, by the call that builds it: a new sampler can repeat an old order too.
	latest map[syntax.Node]*shuffle
	// backward is the latest one, and batchAt the clock's reading at the latest batch of any loader.
	backward *event.Backward
	batchAt  int
}

type shuffle struct {
	*event.Shuffle
	// inputs are what decides the order: the data set, the seed and the epoch.
	inputs  []value
	batchAt int
}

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
	pass := &shuffle{Shuffle: &event.Shuffle{Moment: w.moment(), Made: made, EpochSet: w.siteOf(call.At(1))}, inputs: call.After(2).Positional}
	if previous := w.samplers.latest[made.Node]; previous != nil && site.Same(previous.Made, made) {
		same := w.guards.And(previous.Guard, pass.Guard)
		for i, input := range pass.inputs {
			same = w.guards.And(same, w.in.Where(input, func(now value) guard.Guard {
				return w.in.Where(previous.inputs[i], func(before value) guard.Guard { return guard.Of(now == before) })
			}))
		}
		w.fail(same, &event.SameOrder{Guard: same, First: previous.Shuffle, Second: pass.Shuffle})
	}
	if w.samplers.latest == nil {
		w.samplers.latest = map[syntax.Node]*shuffle{}
	}
	w.samplers.latest[made.Node] = pass
	return pass
}

// noteBatch(pass, batch) is told of each batch that a loader gives, with the result of shuffle or None. It returns the batch.
func (w *World) noteBatch(call args) value {
	w.samplers.batchAt = w.in.Tick()
	for _, alternative := range w.in.Alternatives(call.At(0)) {
		if pass, ok := alternative.Value.(*shuffle); ok {
			if pass.batchAt != 0 && w.backwardAt > pass.batchAt {
				pass.Trains = w.samplers.backward
			}
			pass.batchAt = w.samplers.batchAt
			if batch, ok := call.At(1).(*eval.Symbol); ok {
				batch.Batch = pass
			}
		}
	}
	return call.At(1)
}
