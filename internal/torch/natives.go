package torch

import (
	"maps"
	"slices"
	"strings"

	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/data"
	"gradvet/internal/torch/distributed"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/optim"
	"gradvet/internal/torch/probe"
	"gradvet/internal/torch/tensor"
)

// natives holds the functions of all parts, by the name that a program or a model calls.
var natives = func() map[string]core.Native[*World] {
	all := map[string]core.Native[*World]{}
	bind(all, core.Natives, func(w *World) *core.Context { return w.Context })
	bind(all, tensor.Natives, func(w *World) *tensor.State { return w.Tensors })
	bind(all, infer.Natives, func(w *World) *infer.State { return w.Facts })
	bind(all, autograd.Natives, func(w *World) *autograd.Engine { return w.Engine })
	bind(all, nn.Natives, func(w *World) *nn.State { return w.Modules })
	bind(all, optim.Natives, func(w *World) *optim.State { return w.optimizers })
	bind(all, data.Natives, func(w *World) *data.Loaders { return w.loaders })
	bind(all, distributed.Natives, func(w *World) *distributed.Group { return w.group })
	bind(all, probe.Natives, func(w *World) *probe.State { return w.probes })
	return all
}()

func bind[Part any](all map[string]core.Native[*World], functions map[string]core.Native[Part], part func(*World) Part) {
	for name, function := range functions {
		all[name] = func(w *World, call py.Args) py.Value { return function(part(w), call) }
	}
}

// Natives lists the dotted names of the functions that are written in Go, other than those of the operator table.
func Natives() []string { return slices.Sorted(maps.Keys(natives)) }

// External implements eval.Library.
func (w *World) External(path string) py.Value {
	if function := natives[path]; function != nil {
		// Models use these as methods.
		return &eval.Native{Name: path, Method: strings.HasPrefix(path, "_"), Run: func(_ *eval.Interp, call py.Args) py.Value { return function(w, call) }}
	}
	if strings.HasPrefix(path, "torch.") {
		return w.dispatcher.Resolve(path)
	}
	return w.Host.External(path)
}
