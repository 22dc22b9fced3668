package optim_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestAStepChangesOnlyParametersWithAGradient(t *testing.T) {
	for between, want := range map[string]int{"pass": 1, "optimizer.zero_grad()": 0, "optimizer.zero_grad(set_to_none=False)": 1} {
		r := torchtest.Run(t, `
w = nn.Parameter(torch.ones(2))
optimizer = torch.optim.SGD([w], 0.1)
(w * w).sum().backward()
later = (w * w).sum()
`+between+`
optimizer.step()
later.backward()
`)
		if got := torchtest.Count[event.SavedChanged](r); got != want {
			t.Errorf("%s: %d failures, want %d", between, got, want)
		}
	}
}

func TestUsesOfGradients(t *testing.T) {
	names := map[event.GradientAction]string{event.Cleared: "cleared", event.Replaced: "replaced", event.Read: "read", event.Clipped: "clipped"}
	for use, want := range map[string][]string{
		"w.grad = None":                      {"cleared"},
		"w.grad = torch.ones(2)":             {"replaced"},
		"w.grad.zero_()":                     {"read", "cleared"},
		"w.grad.data.zero_()":                {"read", "cleared"},
		"w.grad.clone().zero_()":             {"read"},
		"nn.utils.clip_grad_norm_([w], 1.0)": {"clipped"},
	} {
		t.Run(use, func(t *testing.T) {
			r := torchtest.Run(t, `
w = nn.Parameter(torch.ones(2))
w.sum().backward()
`+use+"\n")
			torchtest.Expect(r, func(e *event.GradientUse) []any { return []any{names[e.Action]} }, want...)
		})
	}
}

func TestABackwardKnowsThatItsLossWasScaled(t *testing.T) {
	r := torchtest.Run(t, `
w, scaler = nn.Parameter(torch.ones(2)), torch.amp.GradScaler()
scaler.scale(w.sum()).backward()
w.sum().backward()
`)
	torchtest.Expect(r, func(e *event.Backward) []any { return []any{r.When(e.Scaled)} }, "always", "never")
}
