package explain

// role says what an error proves when the log holds others too.
type role uint8

const (
	// fatal errors end the job.
	fatal role = iota
	// echo is also what the other ranks print after one has died of something else.
	echo
	// warning ends nothing.
	warning
)

// kind is one family of errors.
type kind struct {
	// title names the error in an explanation.
	title string
	role  role
	// phrases are parts of its wordings. Any one will do, since other output may cut through the rest.
	phrases []string
	// rules cause it without predicting its words.
	rules []string
	// distributed says that only a job with a process group can print it.
	distributed bool
	// anywhere says that it need not surface at the call which a finding names.
	anywhere bool
	// leadsTo lists the fatal errors that a warning can announce.
	leadsTo []*kind

	meaning, nextStep string
}

const anomalyMode = "Run once with `torch.autograd.set_detect_anomaly(True)`: "

var (
	secondBackward = &kind{
		title: "Trying to backward through the graph a second time",
		phrases: []string{
			"backward through the graph a second", "through the graph a second time", "Trying to backward through",
			"saved intermediate results have already been freed", "saved tensors after they have already been freed",
			"saved variables after they have already been freed", "Saved intermediate values of the graph",
			"the buffers have already been freed",
		},
		meaning: "A backward reached a part of the graph that an earlier backward had freed: " +
			"two losses share a computation, or a tensor with a graph was kept from an earlier step.",
		nextStep: anomalyMode + "it prints the forward call whose result is used again. " +
			"If the first step passes, look for state, a cache or a list that outlives a step. `retain_graph=True` mostly hides the fault.",
	}
	changedInPlace = &kind{
		title: "modified by an inplace operation",
		phrases: []string{
			"variables needed for gradient", "needed for gradient computation", "has been modified by an inplace",
			"modified by an inplace operation", "operation that failed to compute its gradient",
		},
		meaning: "A tensor that the forward saved was overwritten before the backward read it: " +
			"by an in-place operation, by an optimizer's step, or by DDP's broadcast of buffers.",
		nextStep: anomalyMode + "it prints the call that saved the tensor. " +
			"Then print the tensor's `_version` on the way to the backward; the line at which it rises is the cause.",
	}
	leafInPlace = &kind{
		title:   "a leaf Variable that requires grad is being used in an in-place operation",
		phrases: []string{"leaf Variable that requires", "requires grad is being used", "being used in an in-place operation"},
		meaning: "A parameter, or another leaf that requires grad, was written in place while gradients were on.",
		nextStep: "The write is the last call of your own code in the traceback. " +
			"Put it under `torch.no_grad()`; if it is a collective, pass `p.detach()`.",
	}
	readyTwice = &kind{
		title: "Expected to mark a variable ready only once",
		phrases: []string{
			"Expected to mark a variable", "variable ready only once", "marked as ready twice",
			"module parameter outside the forward", "parameters in multiple reentrant backward",
		},
		distributed: true,
		meaning: "DDP got a gradient for a parameter that it had already counted as finished: " +
			"a reentrant checkpoint ran a backward of its own, or the parameter is used outside the model's last forward.",
		nextStep: "Run with `TORCH_DISTRIBUTED_DEBUG=DETAIL` to get the parameter's name. " +
			"Then try `use_reentrant=False` on each checkpoint, and `find_unused_parameters=False`.",
	}
	unfinishedReduction = &kind{
		title: "Expected to have finished reduction in the prior iteration",
		phrases: []string{
			"Expected to have finished reduction", "reduction in the prior iteration", "that were not used in producing",
			"which did not receive grad for rank",
		},
		distributed: true, anywhere: true,
		meaning: "A parameter of a DDP model got no gradient in the previous step, so DDP still waits for it.",
		nextStep: "After the first backward, print the named parameters that require grad and whose `grad` is `None`. " +
			"Freeze or delete them before wrapping, or pass `find_unused_parameters=True`.",
	}
	unscaledTwice = &kind{
		title:    "unscale_() has already been called",
		phrases:  []string{"unscale_() has already been called", "already been called on this optimizer", "unscale_() is being called after step"},
		meaning:  "A `GradScaler` was asked to unscale one optimizer's gradients again before `update()`.",
		nextStep: "Look for a path from `unscale_` to the next `unscale_` without `update()`: a skipped step, or clipping on each micro-batch.",
	}
	steppedTwice = &kind{
		title:    "step() has already been called",
		phrases:  []string{"step() has already been called", "already been called since the last update"},
		meaning:  "A `GradScaler` was asked to step one optimizer again before `update()`.",
		nextStep: "Look for a path from `scaler.step` to the next without `scaler.update()`.",
	}
	wrapperAttribute = &kind{
		title:    "'DistributedDataParallel' object has no attribute",
		phrases:  []string{"DataParallel' object has no attribute"},
		meaning:  "An attribute of the model was read from its `DistributedDataParallel` or `DataParallel` wrapper, which does not pass it on.",
		nextStep: "At the last call of your own code in the traceback, read the attribute from `.module`, or from the framework's `unwrap_model`.",
	}
	noGraph = &kind{
		title:   "does not require grad and does not have a grad_fn",
		phrases: []string{"of tensors does not require grad", "does not require grad and does not", "does not have a grad_fn"},
		meaning: "The loss has no graph: every path from the parameters to it is cut, or gradients were off.",
		nextStep: "Print `requires_grad` of each value from the model's output to the loss; the first `False` follows the cut. " +
			"Setting `requires_grad` on the loss only hides the error.",
	}
	numpyOnGrad = &kind{
		title:    "Can't call numpy() on Tensor that requires grad",
		phrases:  []string{"call numpy() on Tensor that", "call numpy() on Variable that", "Use tensor.detach().numpy() instead"},
		meaning:  "A tensor that requires grad was converted to a NumPy array.",
		nextStep: "At the last call of your own code in the traceback, `detach()` the tensor first.",
	}
	stalledCollective = &kind{
		title: "a collective timed out, or lost its peer",
		role:  echo,
		phrases: []string{
			"caught collective operation timeout", "milliseconds before timing out", "ms for recv operation to complete",
			"ms for send operation to complete", "Connection closed by peer", "failed to pass monitoredBarrier",
			"Detected mismatch between collectives",
		},
		rules:       []string{"rank-guarded-collective", "rank-divergent-exit"},
		distributed: true, anywhere: true,
		meaning: "Some ranks waited in a collective that the others never entered: they took another branch, left a loop early, or died.",
		nextStep: "First look in every rank's output for an earlier error. If there is none, run with `TORCH_DISTRIBUTED_DEBUG=DETAIL`, " +
			"and compare the ranks' stacks while the job hangs (`py-spy dump`).",
	}
	checkpointWithoutGrad = &kind{
		title:    "None of the inputs have requires_grad=True",
		role:     warning,
		phrases:  []string{"None of the inputs have requires_grad"},
		rules:    []string{"checkpoint-drops-grad"},
		anywhere: true,
		leadsTo:  []*kind{noGraph, unfinishedReduction},
		meaning:  "No argument of a reentrant checkpoint required grad, so the layers inside it get no gradient. In evaluation that is harmless.",
		nextStep: "Pass `use_reentrant=False`, or check after a backward that the checkpointed layers have a `grad`.",
	}
)

var kinds = []*kind{
	secondBackward, changedInPlace, leafInPlace, readyTwice, unfinishedReduction, unscaledTwice, steppedTwice,
	wrapperAttribute, noGraph, numpyOnGrad, stalledCollective, checkpointWithoutGrad,
}
