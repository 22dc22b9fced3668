package explain

// role says what an error proves when the log holds others too.
type role uint8

const (
	// fatal errors end the job.
	fatal role = iota
	// survivable errors are often caught and printed, and the job goes on.
	survivable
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
	// An ellipsis stands for a few words that vary.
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
	viewInPlace = &kind{
		title: "a view is being modified inplace",
		phrases: []string{
			"is a view and is being modified", "is being modified inplace", "another view of its base has been modified",
			"A view was created in no_grad mode", "A view was created in inference mode", "function that returns multiple views",
			"view was created inside a custom Function",
		},
		meaning: "A view whose history autograd cannot rewrite was written in place: a result of `chunk`, `split` or `unbind`, " +
			"of a custom function or of a module with a backward hook, or a view made with gradients off.",
		nextStep: "The message names the node that made the view. `clone()` its result, or make the write out of place.",
	}
	inferenceSaved = &kind{
		title:   "Inference tensors cannot be saved for backward",
		phrases: []string{"Inference tensors cannot be saved", "cannot be saved for backward", "Tensors created in inference mode in computation"},
		meaning: "A tensor that was made under `torch.inference_mode()` went into an operation that has to save it for its backward.",
		nextStep: "At the last call of your own code in the traceback, print `is_inference()` of each tensor, and of the module's buffers and caches. " +
			"Make that one under `torch.no_grad()`, or `clone()` it.",
	}
	unusedInput = &kind{
		title:    "a differentiated Tensor appears to not have been used in the graph",
		phrases:  []string{"appears to not have been used", "not have been used in the graph", "Set allow_unused=True if"},
		meaning:  "`autograd.grad` was asked for the gradient of a tensor that the output was not computed from. A slice or a copy is another tensor.",
		nextStep: "Pass `allow_unused=True` once, and see which gradient is `None`. Then pass the very tensor that the forward used.",
	}
	inputWithoutGrad = &kind{
		title:    "One of the differentiated Tensors does not require grad",
		phrases:  []string{"differentiated Tensors does not require", "differentiated Variables does not require"},
		meaning:  "`autograd.grad` was asked for the gradient of a tensor that is frozen, detached or plain data.",
		nextStep: "Print `requires_grad` of each input. Call `requires_grad_()` on it before the forward, or leave it out.",
	}
	checkpointRefuses = &kind{
		title:    "torch.utils.checkpoint is incompatible with .grad()",
		phrases:  []string{"checkpoint is incompatible with .grad", "Checkpointing is not compatible with .grad", "parameter to .backward(). To resolve"},
		meaning:  "`autograd.grad`, or a `backward` with `inputs`, had to go through a reentrant checkpoint.",
		nextStep: "Pass `use_reentrant=False` to each checkpoint between the output and the inputs.",
	}
	nonLeaf = &kind{
		title:   "can't optimize a non-leaf Tensor",
		phrases: []string{"optimize a non-leaf"},
		meaning: "An optimizer was given the result of an operation on a tensor that requires grad. A move to another device is one.",
		nextStep: "Print `is_leaf` of each tensor that the optimizer gets. " +
			"Compute and move that one first, and call `requires_grad_()` or wrap it in `nn.Parameter` last.",
	}
	outOfMemory = &kind{
		title: "out of memory",
		role:  survivable,
		phrases: []string{
			"CUDA out of memory", "CUDA error: out of memory", "HIP out of memory", "XPU out of memory", "MPS backend out of memory",
			"DefaultCPUAllocator: can't allocate memory", "DefaultCPUAllocator: not enough memory", "Detected…oom-kill event",
		},
		rules:    []string{"graph-retained"},
		anywhere: true,
		meaning:  "If the first steps passed, something may keep the graph of every step alive. If the very first failed, the model or the batch is too large.",
		nextStep: "Print `torch.cuda.memory_allocated()` after each step. If it grows, look for a tensor that is summed or kept without `detach()`; " +
			"if not, use a smaller batch, mixed precision or checkpointing, and evaluate under `torch.no_grad()`.",
	}
	stalledCollective = &kind{
		title: "a collective timed out, or lost its peer",
		role:  echo,
		phrases: []string{
			"caught collective operation timeout", "milliseconds before timing out", "ms for recv operation to complete",
			"ms for send operation to complete", "Connection closed by peer", "failed to pass monitoredBarrier",
			"Detected mismatch between collectives", "gloo/transport…Connection reset by peer",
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
	differentDevices, refusedDType, unscaledHalf, unfitShapes,
	secondBackward, changedInPlace, leafInPlace, readyTwice, unfinishedReduction, unscaledTwice, steppedTwice,
	wrapperAttribute, noGraph, numpyOnGrad, viewInPlace, inferenceSaved, unusedInput, inputWithoutGrad, checkpointRefuses, nonLeaf,
	outOfMemory, stalledCollective, checkpointWithoutGrad, targetBroadcast,
}
