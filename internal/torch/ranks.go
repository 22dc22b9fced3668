package torch

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
)

func init() {
	seed := func(w *World, call args) value {
		w.cluster.seedsDiffer = w.cluster.seedsDiffer || slices.ContainsFunc(w.in.Alternatives(call.At(0)), func(a eval.Guarded) bool {
			return w.guards.Mentions(a.Guard, guard.Rank)
		})
		return w.in.Derived()
	}
	register(map[string]native{
		"torch.manual_seed": seed,
		// meet(name) is a collective of the whole job.
		"_torch.meet": func(w *World, call args) value {
			w.meet(w.text(call.At(0)), guard.True)
			return eval.None
		},
		// set_uneven(allowed) enters or leaves a block in which ranks that run out of data answer the others.
		"_torch.set_uneven": func(w *World, call args) value {
			w.cluster.uneven = w.set(w.cluster.uneven, w.in.Truth(call.At(0)))
			return eval.None
		},
		// gathered(name, input, output) says that a gather without a backward has filled the output.
		"_torch.gathered": func(w *World, call args) value {
			w.markGathered(w.text(call.At(0)), call.At(1), w.contents(call.At(2)))
			return call.At(2)
		},
		"_torch.note_wrapper": func(w *World, call args) value {
			if wrapper, ok := call.At(0).(*eval.Instance); ok {
				wrapper.Facts = &event.WrapperAttribute{Class: w.text(call.At(1)), Wrapped: w.moment(), Framework: w.text(call.At(2))}
			}
			return eval.None
		},
	})
}

func (w *World) meet(name string, g guard.Guard) {
	collective := &event.Collective{Moment: w.moment(), Name: name}
	if g = w.guards.Unless(w.guards.And(collective.Guard, g), w.cluster.uneven); g != guard.False {
		collective.Guard = w.guards.Unless(g, w.host.Alone())
		w.Log.Add(collective)
	}
}

// agree records that a collective has given the tensors in a value the same contents on every rank.
func (w *World) agree(outputs value, operands []operand) {
	for _, o := range operands {
		for symbol := o.via; symbol != nil; symbol = w.origins.data[symbol] {
			symbol.PerRank = false
		}
		o.symbol.PerRank = false
		for _, s := range o.storages {
			s.owner.symbol.PerRank = false
		}
	}
	w.in.Identify(outputs)
}

// touchesWeights reports whether a collective's tensors may be parameters or gradients, or be made of gradients.
func (w *World) touchesWeights(operands []operand) bool {
	read := w.gradients.latest[event.Read]
	return read != nil && read.Clock > w.backwardAt || slices.ContainsFunc(operands, func(o operand) bool {
		if shown := w.origins.data[o.via]; shown != nil && len(w.leaves(shown)) > 0 {
			return true
		}
		return slices.ContainsFunc(o.storages, func(s shared) bool { return s.owner.leaf != nil })
	})
}

// Branches implements eval.Observer.
func (w *World) Branches(condition guard.Guard) {
	if w.guards.Mentions(condition, guard.Rank) && !w.in.InLibrary() {
		w.Log.Add(&event.RankTest{Moment: w.moment()})
	}
}

// Leaves implements eval.Observer.
func (w *World) Leaves(paths guard.Guard, stops bool) {
	if w.guards.Mentions(paths, guard.Rank) || w.cluster.initialized != guard.False && w.guards.Mentions(paths, guard.Opaque) {
		exit := &event.Exit{Moment: w.moment(), Stops: stops}
		exit.Guard = paths
		w.Log.Add(exit)
	}
}

// The public attributes of nn.Module and of the two wrappers that their models lack.
var (
	moduleAttributes = strings.Fields(`call_super_init dump_patches extra_repr get_extra_state set_extra_state set_submodule
		ipu mtia xpu to_empty device_ids output_device dim gather scatter`)
	wrapperAttributes = map[string][]string{
		"DataParallel": strings.Fields(`parallel_apply replicate src_device_obj`),
		"DistributedDataParallel": strings.Fields(`batched_grad_copy broadcast_bucket_size broadcast_buffers bucket_bytes_cap
			bucket_bytes_cap_default bucket_bytes_cap_list device device_type find_unused_parameters forward_sync_buffers
			gradient_as_bucket_view is_multi_device_module join_device join_hook join_process_group logger mixed_precision
			modules_buffers named_module_buffers parameters_to_ignore process_group reducer register_comm_hook
			require_forward_param_sync skip_all_reduce_unused_params static_graph to_kwargs use_side_stream_for_tensor_copies
			will_sync_module_buffers`),
	}
)

// Lacks implements eval.Observer.
func (w *World) Lacks(instance *eval.Instance, name string) value {
	wrapper, ok := instance.Facts.(*event.WrapperAttribute)
	if !ok || name == "module" || instance.Class.Open || w.in.InLibrary() || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "register_") ||
		slices.Contains(moduleAttributes, name) || slices.Contains(wrapperAttributes[wrapper.Class], name) {
		return nil
	}
	read := *wrapper
	read.Moment, read.Name = w.moment(), name
	// A job of one process is seldom started with a launcher, and tests of the world size tell it from one without a wrapper.
	if wrapper.Class != "DataParallel" {
		read.Guard = w.guards.Unless(read.Guard, w.host.Alone())
	}
	w.fail(read.Guard, &read)
	return w.in.Attr(w.in.Attr(instance, "module"), name)
}

// compareBatch is a comparison of a rank's own data with a number. It may be a mask, and stays that rank's own.
func (w *World) compareBatch(op syntax.Operator, left, right value) value {
	batch, ok := left.(*eval.Symbol)
	if !ok || !batch.PerRank || tensorOf(batch) == nil || w.tensorness(batch) != anything || !slices.Contains(comparisons, op) {
		return nil
	}
	switch right.(type) {
	case int64, float64:
		return w.partOf(batch, w.in.Part(batch, w.in.Tuple(string(op), right)))
	}
	return nil
}

var comparisons = []syntax.Operator{"==", "!=", "<", "<=", ">", ">="}
