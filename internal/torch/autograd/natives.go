package autograd

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
	"gradvet/internal/torch/tensor"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*Engine]{
	"torch.autograd.backward": func(en *Engine, call py.Args) py.Value {
		return en.BackwardMethod(call.Get(0, "tensors"), call.After(1))
	},
	"torch.autograd.grad": (*Engine).grad,
	// What a framework does with the loss that a hook returns.
	"_torch.backward_for_hook": func(en *Engine, call py.Args) py.Value {
		en.execute(request{roots: call.At(0), byFramework: true, assumed: call.Named("assumed") == true})
		return py.None
	},
	"_torch.record_function": (*Engine).recordFunction,
	"_torch.save_inputs": func(en *Engine, call py.Args) py.Value {
		held := &tensor.Node{Operation: en.NewOperation("checkpoint", "")}
		en.tensors.Save(held, en.tensors.Operands(call.At(0), false), guard.True, false)
		return held
	},
	"_torch.fuse":         (*Engine).fuse,
	"_torch.depend_on":    (*Engine).dependOn,
	"_torch.detach_input": (*Engine).detachInput,
}
