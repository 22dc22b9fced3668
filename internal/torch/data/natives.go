package data

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*Loaders]{
	"_torch.batch": func(ls *Loaders, call py.Args) py.Value {
		return ls.batch(ls.In.Truth(call.At(0)) != guard.False)
	},
	"_torch.load": (*Loaders).load,
	"_torch.forks_workers": func(ls *Loaders, _ py.Args) py.Value {
		return !ls.Host.Files.AnyUses("set_start_method", "get_context", "multiprocessing_context", "spawn")
	},
	"_torch.is_full_batch": (*Loaders).isFullBatch,
	"_torch.shuffle":       (*Loaders).shuffle,
	"_torch.note_batch":    (*Loaders).noteBatch,
	"_torch.holds_graph":   (*Loaders).holdsGraph,
	"_torch.collate": func(ls *Loaders, call py.Args) py.Value {
		return ls.collate(call.At(0))
	},
}
