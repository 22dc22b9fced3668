package engine_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

func TestDescribe(t *testing.T) {
	const program = `import sys, torch, unmodelled
weight = torch.ones(2, requires_grad=True)
hidden = weight.exp()
constant = hidden.detach() + 1
either = weight * 2 if unmodelled.coin() else constant
lost, count = unmodelled.make(), 3
def show(argument):
    print(argument)
print(weight, hidden, constant, either, lost, count)
show(weight + 1)
hidden.sum().backward()
pair, plain = (hidden, 1), {"a": constant}
foreign = unmodelled.mix(hidden)
torch.relu(foreign)
crops = torch.cat([constant, constant + 1][unmodelled.start():])
mixed = torch.cat([constant, hidden][unmodelled.start():])
optional = hidden if unmodelled.coin() else None
partly = foreign if unmodelled.coin() else constant
many = [constant + i for i in range(12)]
`
	inspector := enginetest.Analyze(t, enginetest.Project(program)).Inspector
	for place, want := range map[string]string{
		"weight, hidden": "A leaf that requires grad.",
		"hidden, const":  "Carries a graph, from `exp` at `main.py:3`. Not a leaf. Saved for the backward by `exp` at `main.py:3`.",
		"constant, eith": "Carries no graph, and does not require grad.",
		"either, lost":   "Carries a graph on some paths, and none on others.",
		"argument)\n":    "Carries a graph, from `+` at `main.py:10`. Not a leaf.",
		"argument):":     "Carries a graph, from `+` at `main.py:10`. Not a leaf.",
		"lost, count)":   "",
		"pair, plain":    "Holds tensors, of which some require grad.",
		"plain = ":       "Holds tensors, of which none carries a graph.",
		"foreign = ":     "Whether it carries a graph is not known.",
		"crops = ":       "Carries no graph, and does not require grad.",
		"mixed = ":       "Whether it carries a graph is not known.",
		"optional = ":    "Carries a graph, from `exp` at `main.py:3`. Not a leaf. Saved for the backward by `exp` at `main.py:3`.",
		"many = ":        "Holds tensors, of which none carries a graph.",
		"partly = ":      "Carries no graph on the paths that were followed; on the others that is not known.",
		"count)":         "",
		"import":         "",
	} {
		described, err := inspector.Describe(t.Context(), "main.py", strings.Index(program, place))
		if got := strings.Join(described.Facts, " "); err != nil || got != want {
			t.Errorf("at %q: got %q, %v; want %q", place, got, err, want)
		} else if want != "" && !strings.HasPrefix(place, described.At.Text()) {
			t.Errorf("at %q: describes %q", place, described.At.Text())
		}
	}
	for path, offset := range map[string]int{"missing.py": 0, "main.py": len(program) + 10} {
		if described, err := inspector.Describe(t.Context(), path, offset); err != nil || len(described.Facts) > 0 {
			t.Errorf("%s at %d: got %v, %v", path, offset, described, err)
		}
	}
}

func TestAFrozenModuleThatIsNotFollowedGetsNoGraph(t *testing.T) {
	// The line that is too deep costs the whole of forward.
	program := `import torch
class Net(torch.nn.Linear):
    def forward(self, x):
        return x` + strings.Repeat("+x", 2000) + `
student, teacher = Net(1, 1), Net(1, 1).requires_grad_(False)
target = teacher(torch.ones(1))
student(torch.ones(1)).sum().backward()
torch.relu(target)
`
	described, err := enginetest.Analyze(t, enginetest.Project(program)).Inspector.Describe(t.Context(), "main.py", strings.Index(program, "target"))
	if got := strings.Join(described.Facts, " "); err != nil || got != "Carries no graph, and does not require grad." {
		t.Errorf("got %q, %v", got, err)
	}
}
