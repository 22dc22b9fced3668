package explain

import (
	"slices"
	"testing"
)

func TestValuesInTheMessageChooseTheCause(t *testing.T) {
	program := func(line string) string { return "import torch\nfrom torch import nn\n" + line + ".sum().backward()\n" }
	p := written(t, files{
		"narrow.py": program("nn.Linear(5, 2)(torch.randn(8, 4))"),
		"wide.py":   program("nn.Linear(64, 2)(torch.randn(8, 32))"),
		"sum.py":    program("(nn.Linear(3, 4)(torch.randn(8, 3)) + torch.ones(8, 5))"),
		"host.py":   program("nn.Linear(4, 2).to('cuda:0')(torch.randn(8, 4))"),
		"split.py":  program("nn.Linear(4, 2).to('cuda:0')(torch.randn(8, 4, device='cuda:1'))"),
	})
	const devices = "RuntimeError: Expected all tensors to be on the same device, but found at least two devices, "
	for log, want := range map[string]string{
		"RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x4 and 5x2)":                                   "shape-mismatch narrow.py:3",
		"RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x32 and 64x2)":                                 "shape-mismatch wide.py:3",
		"RuntimeError: The size of tensor a (4) must match the size of tensor b (5) at non-singleton dimension 1": "shape-mismatch sum.py:3",
		devices + "cuda:0 and cpu!":    "device-mismatch host.py:3",
		devices + "cuda:0 and cuda:1!": "device-mismatch split.py:3",
	} {
		if got := places(p.explain(t, log)); len(got) < 2 || got[0] != want {
			t.Errorf("%s: got %v, want %s first", log, got, want)
		}
	}
}

// The messages are those of PyTorch 2.13 on the CPU.
func TestDTypesAreReadFromMessages(t *testing.T) {
	for message, want := range map[string][]string{
		"RuntimeError: mat1 and mat2 must have the same dtype, but got Double and Float":           {"double", "float"},
		"RuntimeError: expected m1 and m2 to have the same dtype, but got: double != float":        {"double", "float"},
		"RuntimeError: expected scalar type Double but found Float":                                {"double", "float"},
		"RuntimeError: Input type (double) and bias type (float) should be the same":               {"double", "float"},
		"ValueError: RNN input dtype (torch.float64) does not match weight dtype (torch.float32).": {"float64", "float32"},
		"RuntimeError: Found dtype Long but expected Float":                                        {"long", "float"},
		"RuntimeError: value cannot be converted to type c10::Half without overflow":               {"half"},
		`NotImplementedError: "softmax_kernel_impl" not implemented for 'Long'`:                    {"long"},
	} {
		if log := read(t, message); !slices.Equal(kindsIn(log), []*kind{refusedDType}) || !slices.Equal(log.crashes[0].refusal.values, want) {
			t.Errorf("%q is not read as the dtypes %v", message, want)
		}
	}
}

func TestTargetSizeIsAnErrorOrAWarning(t *testing.T) {
	const sizes = "Using a target size (torch.Size([8])) that is different to the input size (torch.Size([8, 1]))"
	for message, want := range map[string]*kind{
		"ValueError: " + sizes + " is deprecated.":                                                    unfitShapes,
		"UserWarning: " + sizes + ". This will likely lead to incorrect results due to broadcasting.": targetBroadcast,
	} {
		if got := kindsIn(read(t, message)); !slices.Equal(got, []*kind{want}) {
			t.Errorf("%q: got %v", message, got)
		}
	}
}
