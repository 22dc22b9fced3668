package explain

// The errors about devices, dtypes and shapes.
var (
	differentDevices = &kind{
		title: "tensors on different devices",
		phrases: []string{
			"Expected all tensors to be on the same device", "and weight type should be the same", "indices should be either on cpu or on the same device",
			"device type tensor to numpy", "'lengths' argument should be a 1D CPU", "No backend type associated with device type cpu",
		},
		meaning:  "An operation got tensors on different devices, or a tensor on a device that it does not take.",
		nextStep: "At the last call of your own code in the traceback, print the `device` of each argument and of the layer's weight.",
	}
	refusedDType = &kind{
		title:    "a dtype that the operation refuses",
		phrases:  []string{"Got unsupported ScalarType"},
		meaning:  "An operation got a dtype that it does not take, or two that must be equal.",
		nextStep: "At the last call of your own code in the traceback, print the `dtype` of each argument. Arrays of NumPy are float64 by default.",
	}
	unfitShapes = &kind{
		title: "shapes that do not fit",
		phrases: []string{
			"shapes cannot be multiplied", "must match the size of tensor b", "doesn't match the broadcast shape", "is invalid for input of size",
			"view size is not compatible", "Dimension out of range", "too many indices for tensor", "The expanded size of the tensor",
			"Sizes of tensors must match", "Tensors must have same number of dimensions", "stack expects each tensor to be equal size",
			"Given groups", "running_mean should contain", "Given normalized_shape", "D (batched) input", "must be a 2D tensor", "must be a 3D tensor",
			"expected 2D or 3D input", "expected 4D input", "expected 5D input",
			"Using a target size", "must be the same as input size", "to match target batch_size", "target tensor expected, multi-target",
			"weight tensor should be defined either for all", "Index tensor must have the same number of dimensions",
			"does not match the length of the desired ordering", "Number of dimensions of repeat dims",
			"grad can be implicitly created only for scalar outputs", "cannot be converted to Scalar",
		},
		meaning:  "The sizes, or the numbers of dimensions, of an operation's arguments do not fit each other or the layer.",
		nextStep: "At the last call of your own code in the traceback, print the `shape` of each argument.",
	}
)
