package distributed

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
)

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

// Lacks logs the read of an attribute that a wrapper does not have, and gives its module's in its place.
func (pg *Group) Lacks(instance *py.Instance, name string) py.Value {
	wrapper, ok := instance.Facts.(*event.WrapperAttribute)
	if !ok || name == "module" || instance.Class.Open || pg.In.InLibrary() || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "register_") ||
		slices.Contains(moduleAttributes, name) || slices.Contains(wrapperAttributes[wrapper.Class], name) {
		return nil
	}
	read := *wrapper
	read.Moment, read.Name = pg.Now(), name
	// A job of one process is seldom started with a launcher, and tests of the world size tell it from one without a wrapper.
	if wrapper.Class != "DataParallel" {
		read.Guard = pg.Guards.Unless(read.Guard, pg.Host.Alone())
	}
	pg.LogFailure(read.Guard, &read)
	return pg.In.Attr(pg.In.Attr(instance, "module"), name)
}
