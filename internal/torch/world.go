// Package torch wires the parts of the model of PyTorch together, and offers them to the interpreter as its Library.
// The parts log what happens, and leave the verdicts to the rules. Libraries that own the
// control flow are Python models, which reach the parts through the module _torch.
package torch

import (
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/python/eval"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/data"
	"gradvet/internal/torch/distributed"
	"gradvet/internal/torch/infer"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/ops"
	"gradvet/internal/torch/optim"
	"gradvet/internal/torch/probe"
	"gradvet/internal/torch/tensor"
	"gradvet/internal/torch/unknown"
)

// World is PyTorch in one run. It implements eval.Library.
type World struct {
	*core.Context
	Tensors *tensor.State
	Facts   *infer.State
	Engine  *autograd.Engine
	Modules *nn.State

	optimizers *optim.State
	loaders    *data.Loaders
	calls      *unknown.Calls
	dispatcher *ops.Dispatcher
	group      *distributed.Group
	probes     *probe.State
}

// New attaches a model of PyTorch to an interpreter.
func New(in *eval.Interp, surroundings *host.Host) *World {
	w := &World{Context: core.New(in, surroundings)}
	w.Tensors = tensor.New(w.Context)
	w.Facts = infer.New(w.Tensors)
	w.Engine = autograd.New(w.Tensors, w.Facts)
	w.Modules = nn.New(w.Tensors, w.Facts, w.Engine)
	w.optimizers = optim.New(w.Tensors, w.Engine, w.Modules)
	w.loaders = data.New(w.Tensors, w.Facts)
	w.calls = unknown.New(w.Tensors, w.Facts, w.Engine, w.Modules, w.optimizers)
	w.dispatcher = ops.New(w.Tensors, w.Facts, w.Engine, w.Modules, w.optimizers, w.calls)
	w.group = distributed.New(w.Tensors, w.Facts, w.Engine, w.Modules, w.optimizers)
	w.probes = probe.New(w.Tensors, w.Engine, w.dispatcher)
	in.Library = w
	return w
}

// AnswerProbes prepares the run for the trial of a fix. It must be called before any code runs.
func (w *World) AnswerProbes() { w.probes.Enable() }

// StartMidProgram starts a run in the middle of a program: its caller may have set up anything.
func (w *World) StartMidProgram(trains bool) {
	w.group.Initialized, w.Tensors.UsesDevice, w.Facts.MadeUp = w.Host.Launched(), true, true
	if w.Tensors.GradEnabled = guard.True; !trains {
		w.Tensors.GradEnabled = w.Unproven()
	}
}
