package infer_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/torchtest"
)

// These are the behaviours that the comparison with PyTorch on the CPU cannot show: guards, unknowns, and CUDA's autocast.
const tensors = `
F = nn.functional
x, g = torch.ones(2, 3), torch.ones(2, 3, device="cuda")
h, unknown = g.half(), torch.relu(somewhere.load())
`

func run(t *testing.T, code string) *torchtest.Result {
	t.Helper()
	return torchtest.Run(t, tensors+code+"\n")
}

func TestResultDTypes(t *testing.T) {
	const cuda = "with torch.autocast('cuda'):\n  "
	for code, want := range map[string]string{
		"r = x + unknown":                        "",
		"r = x > unknown":                        "bool",
		"r = unknown.argmax(1)":                  "int64",
		"r = F.linear(unknown, x)":               "float32",
		"r = x.view(somewhere.dtype())":          "",
		"r = x.max(1)[1]":                        "int64",
		"r = x * (2 if maybe else 0.5)":          "float32",
		"r = x.long() * (2 if maybe else 0.5)":   "float32 int64",
		"r = x + unknown.double()":               "",
		"r = x + unknown.double().sum()":         "float32",
		"r = torch.cat([x, *somewhere.more()])":  "",
		cuda + "r = g @ g.T":                     "float16",
		cuda + "r = x @ x.T":                     "float32",
		cuda + "r = h.softmax(1)":                "float32",
		cuda + "r = h ** 2":                      "float32",
		cuda + "r = h.relu()":                    "float16",
		cuda + "r = g.double() @ g.double().T":   "float64",
		cuda + "pass\nr = g @ g.T":               "float32",
		cuda + "r = unknown.float() @ unknown.T": "",

		"torch.set_default_dtype(torch.float64)\nr = x.long() / 2":                       "float64",
		"with torch.autocast('cuda', torch.bfloat16, maybe):\n  r = g @ g.T":             "bfloat16 float32",
		"with torch.cuda.amp.autocast(dtype=somewhere.dtype()):\n  r = g @ g.T":          "",
		"with torch.autocast(somewhere.device()):\n  r = g @ g.T":                        "",
		"with somewhere.context():\n  r = g @ g.T":                                       "",
		cuda + "with torch.autocast('cuda', enabled=False):\n    r = g @ g.T":            "float32",
		"with torch.autocast('cuda', torch.bfloat16), torch.autocast('cuda'): r = g@g.T": "bfloat16",
	} {
		var got []string
		for one := range run(t, code).Meta("r").DType.Cases() {
			got = append(got, one.Value.String())
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestDTypeRefusals(t *testing.T) {
	const trained = "w = torch.ones(2, 3, requires_grad=True)\nloss = F.mse_loss(w, x.long())\n"
	for code, want := range map[string]string{
		"F.linear(x.double(), x)":                     "gets a tensor of float64 and a weight of float32",
		"F.linear(unknown, x)":                        "",
		"unknown.gather(1, x)":                        "gets an index of float32, but takes int64",
		"F.embedding(x, x)":                           "gets a tensor of float32, but takes int64",
		"x.masked_fill(x, 0)":                         "gets a mask of float32, but takes bool",
		"x.long().add_(x)":                            "cannot write its result into a tensor of int64",
		"1 - (x > 0)":                                 "does not take a tensor of bool with an int",
		"x.long().mean()":                             "does not take a tensor of int64",
		"x.long().mean(dtype=torch.float32)":          "",
		"x.long().softmax(1)":                         "",
		"F.layer_norm(g, [3], h[0])":                  "",
		"F.cross_entropy(x, x[:, 0])":                 "gets class indices of float32, but takes int64",
		"F.cross_entropy(unknown, x[:, 0])":           "",
		"try: x[x]\nexcept IndexError: pass":          "",
		trained:                                       "",
		trained + "loss.backward()":                   "gets a tensor of float32 and a target of int64, which its backward refuses",
		trained + "w.sum().backward()":                "",
		"with torch.autocast('cuda'): g @ h.T":        "",
		"with torch.autocast('cpu'): g @ h.T":         "gets a tensor of float32 and a tensor of float16",
		"with torch.autocast('cuda'): x @ x.half().T": "",
		"import accelerate; accelerate.Accelerator(mixed_precision=somewhere.choice()); g @ h.T": "",
		"with somewhere.context(): g @ h.T": "",

		"with torch.autocast('cuda'): F.binary_cross_entropy(g, g)": "runs under CUDA's autocast, which refuses it",
		"with torch.autocast('cuda'): F.binary_cross_entropy(x, x)": "",
	} {
		var problems []string
		r := run(t, code)
		for refusal := range event.Of[event.Refused](&r.Log) {
			if problems = append(problems, refusal.Problem); refusal.When == guard.False {
				t.Errorf("%s: the refusal never holds", code)
			}
		}
		if got := strings.Join(problems, "; "); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestScalerRefusesOnlyTrainedHalves(t *testing.T) {
	const step = "\nscaler.scale(m(h.to(m.weight.dtype)).sum()).backward()\nscaler.step(opt)"
	const usual = "m = nn.Linear(3, 1).cuda().half()\nopt = torch.optim.Adam(m.parameters())\nscaler = torch.amp.GradScaler()\n"
	for change, want := range map[string]int{
		"":             1,
		"m.bfloat16()": 0,
		"opt = torch.optim.Adam(m.parameters(), fused=True)": 0,
		"scaler = torch.amp.GradScaler(enabled=False)":       0,
		"scaler._unscale_grads_ = somewhere.patched":         0,
		"m.requires_grad_(False); h.requires_grad_()":        0,
	} {
		if got := torchtest.Count[event.HalfUnscaled](run(t, usual+change+step)); got != want {
			t.Errorf("%q: got %d events, want %d", change, got, want)
		}
	}
}
