package probe

import (
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/torch/core"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*State]{
	"_probe.tensor": probe(func(st *State, call py.Args) { st.answer(st.always(call.At(0), st.isTensor)) }),
	// means(value, dotted) asks whether the value is that part of a library.
	"_probe.means": probe(func(st *State, call py.Args) {
		meant := st.In.Installed(st.Text(call.At(1)))
		st.answer(st.always(call.At(0), func(v py.Value) bool { return v == meant }))
	}),
	"_probe.wrapper": probe(func(st *State, call py.Args) { st.answer(st.always(call.At(0), isWrapper)) }),
	"_probe.abandoned": probe(func(st *State, call py.Args) {
		if st.answer(st.always(call.At(0), st.isTensor)).Holds {
			st.abandon(st.tensors.Operands(call.At(0), false), nil)
		}
	}),
	"_probe.abandoning": probe(func(st *State, _ py.Args) {
		if call, ok := st.In.Here().Node.(*syntax.Call); ok && len(call.Args) > 0 {
			st.layers[call.Args[0].Value] = true
		}
	}),
	"_probe.differentiated": probe(func(st *State, call py.Args) {
		asked := st.answer(false)
		asked.Once = true
		st.derivatives = append(st.derivatives, derivativeProbe{asked, st.tensors.Producers(st.tensors.Contents(call.At(0)))})
	}),
}
