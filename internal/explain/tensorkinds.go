package explain

// The errors about devices, dtypes and shapes.
var (
	differentDevices = &kind{
		title: "tensors on different devices",
		phrases: []string{
			"Expected all tensors to be on the same device", "and weight type…should be the same", "indices should be either on cpu or on the same device",
			"device type tensor to numpy", "'lengths' argument should be a 1D CPU", "No backend type associated with device type cpu",
		},
		meaning:  "An operation got tensors on different devices, or a tensor on a device that it does not take.",
		nextStep: "At the last call of your own code in the traceback, print the `device` of each argument and of the layer's weight.",
	}
	refusedDType = &kind{
		title: "a dtype that the operation refuses",
		phrases: []string{
			"Got unsupported ScalarType", "must have the same dtype", "to have the same dtype", "expected scalar type…but found", "Found dtype…but expected",
			"Input type…and bias type", "does not match weight dtype", "input must have the type", "mixed dtype (CPU)", "one of the following scalar types",
			"expected target dtype to be", "be cast to the desired output type", "could not infer output dtype", "tensors used as indices must be",
			"Expected dtype int…for index", "only supports boolean masks", "expected condition to be a boolean", "cannot be converted to type…without overflow",
			"only Tensors of floating point", "source and destination dtypes match", "Expected self.dtype to be equal", "one_hot is only applicable",
			"operator, with…tensor is not supported", "operator, with two bool tensors", "only implemented on integer and Boolean", "unsafe to autocast",
			"not implemented for 'Long'", "not implemented for 'Int'", "not implemented for 'Bool'", "not implemented for 'Byte'",
			"not implemented for 'Half'", "not implemented for 'BFloat16'", "not implemented for 'Float'", "not implemented for 'Double'",
			"Expected floating point type for target", "must have the same scalar type", "Expected a floating point or complex",
		},
		meaning:  "An operation got a dtype that it does not take, or two that must be equal.",
		nextStep: "At the last call of your own code in the traceback, print the `dtype` of each argument. Arrays of NumPy are float64 by default.",
	}
	unscaledHalf = &kind{
		title:    "Attempting to unscale FP16 gradients",
		phrases:  []string{"Attempting to unscale FP16 gradients"},
		meaning:  "A `GradScaler` was given an optimizer that trains parameters of float16.",
		nextStep: "Print the `dtype` of each parameter that requires grad. Keep those in float32, and let autocast lower the precision.",
	}
	unfitShapes = &kind{
		title: "shapes that do not fit",
		phrases: []string{
			"shapes cannot be multiplied", "must match the size of tensor b", "doesn't match the broadcast shape", "is invalid for input of size",
			"view size is not compatible", "Dimension out of range", "too many indices for tensor", "The expanded size of the tensor",
			"Sizes of tensors must match", "Tensors must have same number of dimensions", "stack expects each tensor to be equal size",
			"Given groups", "running_mean should contain", "Given normalized_shape", "D (batched) input", "must be a 2D tensor", "must be a 3D tensor",
			"expected 2D or 3D input", "expected 4D input", "expected 5D input",
			"different to the input size…is deprecated", "must be the same as input size", "to match target batch_size", "target tensor expected, multi-target",
			"weight tensor should be defined either for all", "Index tensor must have the same number of dimensions",
			"does not match the length of the desired ordering", "Number of dimensions of repeat dims",
			"grad can be implicitly created only for scalar outputs", "cannot be converted to Scalar",
			"Expected hidden size", "Expected hidden[0] size", "Expected hidden[1] size", "must be equal to input_size",
			"Expected size for first two dimensions", "Expected weight to be a vector of size",
		},
		meaning:  "The sizes, or the numbers of dimensions, of an operation's arguments do not fit each other or the layer.",
		nextStep: "At the last call of your own code in the traceback, print the `shape` of each argument.",
	}
	targetBroadcast = &kind{
		title:    "a target size that is different to the input size",
		role:     warning,
		phrases:  []string{"incorrect results due to broadcasting"},
		rules:    []string{"silent-broadcast"},
		anywhere: true,
		meaning:  "A loss broadcast its input against its target. A column and a vector give a matrix, so each prediction is compared with every target.",
		nextStep: "Give both the same shape, as with `squeeze(-1)` on the prediction.",
	}
)
