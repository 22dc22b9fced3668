package distributed

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/core"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]core.Native[*Group]{
	"_torch.init_process_group": (*Group).initProcessGroup,
	"_torch.is_initialized":     func(pg *Group, _ py.Args) py.Value { return pg.In.Bool(pg.Initialized) },
	"_torch.check_backend":      (*Group).checkBackend,
	"_torch.collective":         (*Group).collective,
	"_torch.new_reducer":        (*Group).newReducer,
	"_torch.before_forward":     onReducer((*Group).beforeForward),
	"_torch.after_forward":      onReducer((*Group).afterForward),
	"_torch.set_static_graph":   onReducer(func(pg *Group, r *reducer, _ py.Args) { r.Static = pg.Assign(r.Static, guard.True) }),
	"_torch.prepare_reduction":  onReducer((*Group).prepareReduction),
	"_torch.shard":              (*Group).shard,
	"_torch.unshard":            (*Group).unshard,
	"_torch.keep_master_copy":   (*Group).keepMasterCopy,
	"torch.manual_seed":         (*Group).seed,
	"_torch.destroy_process_group": func(pg *Group, _ py.Args) py.Value {
		pg.Initialized = pg.Assign(pg.Initialized, guard.False)
		return py.None
	},
	// log_collective(name, place) is a collective of the whole job. The place is the call that asked for it, if that lies in the past.
	"_torch.log_collective": func(pg *Group, call py.Args) py.Value {
		pg.logCollectiveAt(pg.SiteOf(call.At(1)), pg.Text(call.At(0)), guard.True)
		return py.None
	},
	"_torch.reshard": func(pg *Group, call py.Args) py.Value {
		pg.eachShard(call.At(0), pg.reshard)
		return py.None
	},
	// set_reduces(parameters, on) says whether a backward exchanges the gradients of sharded parameters.
	"_torch.set_reduces": func(pg *Group, call py.Args) py.Value {
		on := pg.In.Truth(call.At(1))
		pg.eachShard(call.At(0), func(s *shard, g guard.Guard) { s.reduces = pg.Guards.If(g, on, s.reduces) })
		return py.None
	},
	"_torch.has_layout": func(pg *Group, call py.Args) py.Value {
		return pg.In.Bool(pg.hasLayout(call.At(0), pg.Text(call.At(1))))
	},
	// set_join(allowed) enters or leaves a block in which ranks that run out of data answer the others.
	"_torch.set_join": func(pg *Group, call py.Args) py.Value {
		pg.inJoin = pg.Assign(pg.inJoin, pg.In.Truth(call.At(0)))
		return py.None
	},
	// gathered(name, input, output) says that a gather without a backward has filled the output.
	"_torch.gathered": func(pg *Group, call py.Args) py.Value {
		pg.tensors.MarkGathered(pg.Text(call.At(0)), call.At(1), pg.tensors.Contents(call.At(2)))
		return call.At(2)
	},
	"_torch.note_wrapper": func(pg *Group, call py.Args) py.Value {
		if wrapper, ok := call.At(0).(*py.Instance); ok {
			wrapper.Facts = &event.WrapperAttribute{Class: pg.Text(call.At(1)), Wrapped: pg.Now(), Framework: pg.Text(call.At(2))}
		}
		return py.None
	},
}
