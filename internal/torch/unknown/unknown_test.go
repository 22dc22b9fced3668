package unknown_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestUseIsTheEvidenceForAModule(t *testing.T) {
	r := torchtest.Run(t, `
model = somewhere.build()
optimizer = torch.optim.SGD(model.parameters(), 0.1)
loss = model(torch.ones(2)).sum()
loss.backward()
loss.backward()
`)
	torchtest.Expect(r, func(e *event.Backward) []any {
		return []any{e.Complete, len(e.Gradients), e.Gradients[0].Leaf.Summary, e.Gradients[0].Leaf.Optimized}
	}, "false 1 true true", "false 1 true true")
	torchtest.Expect(r, func(e *event.GraphFreed) []any {
		return []any{torchtest.Line(e.Second.Site), r.When(r.Guards.Proven(e.Guard))}
	}, "5 always")
}

func TestWhatUnknownCodeMayDo(t *testing.T) {
	r := torchtest.Run(t, `
def hook(): pass
somewhere.log("text", 1)
somewhere.fit(nn.Linear(2, 2))
somewhere.register(hook)
somewhere.build().zero_grad()
`)
	torchtest.Expect(r, func(e *event.Unfollowed) []any { return []any{torchtest.Line(e.Site), e.Method} }, "3 ", "4 ", "5 zero_grad")
	torchtest.Expect(r, func(e *event.Callback) []any { return []any{e.Definition.Function.Name} }, "hook")
}
