package ops_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestRequestedOperationsAreLoggedWithTheirInput(t *testing.T) {
	r := torchtest.RunWith(t, torchtest.Options{Request: event.Request{Operations: []string{"sum"}}}, `
w = torch.ones(2, 2, requires_grad=True)
w.relu().sum()
(2 * w).view(-1).sum()
torch.sum(w[torch.tensor([0])])
torch.einsum("ij,jk->ik", w, w).sum()
w.detach().sum()
w.exp().mean()
`)
	torchtest.Expect(r, func(e *event.Applied) []any { return []any{torchtest.Line(e.Site), torchtest.Names(e.Input)} }, "2 [relu]", "3 [*]", "4 [indexing]", "5 [einsum]", "6 []")
}

func TestEverySpellingOfAWriteRaisesTheVersionCounter(t *testing.T) {
	for write, want := range map[string][]string{
		"y += 1":                              {"+="},
		"y[0] = 1":                            {"item assignment"},
		"y.clamp_(0)":                         {"clamp_"},
		"torch.Tensor.mul_(y, 2)":             {"mul_"},
		"nn.functional.relu(y, inplace=True)": {"relu"},
		"nn.functional.relu(y)":               nil,
		"z = y + 1":                           nil,
	} {
		t.Run(write, func(t *testing.T) {
			r := torchtest.Run(t, `
y = torch.ones(2, requires_grad=True).sigmoid()
`+write+`
y.sum().backward()
`)
			torchtest.Expect(r, func(e *event.SavedChanged) []any { return []any{e.Write.Name} }, want...)
		})
	}
}
