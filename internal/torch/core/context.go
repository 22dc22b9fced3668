// Package core holds what all parts of the model of PyTorch share: the interpreter, the log, and the reading of arguments.
package core

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/precision"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/slab"
)

// Context is the run that the model takes part in.
type Context struct {
	In     *eval.Interp
	Guards *guard.Table
	Host   *host.Host
	Limits *precision.Graphs
	Log    event.Log

	// Layer is the library's module whose forward is running, or nil.
	Layer *event.Layer
	// expectedErrors is positive while the program expects an exception, as a test may.
	expectedErrors int
	// Wrapped says that the program has a DDP wrapper.
	Wrapped bool

	classes                                  map[string]*py.Class
	tensorClass, moduleClass, parameterClass *py.Class
	OperationSlab                            *slab.Of[event.Operation]
}

// New returns the context of a run.
func New(in *eval.Interp, surroundings *host.Host) *Context {
	return &Context{In: in, Guards: in.Guards, Host: surroundings, Limits: &in.Policy.Graphs, classes: map[string]*py.Class{}, OperationSlab: slab.In[event.Operation](in.Arena)}
}

// Native is a function that Python code calls, and that works on the state of one part of the model.
type Native[State any] func(State, py.Args) py.Value
