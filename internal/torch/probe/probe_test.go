package probe_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestProbesAreAnsweredOnlyInATrial(t *testing.T) {
	const code = `
import _probe
w = torch.ones(2, requires_grad=True)
_probe.tensor(w)
_probe.tensor(w if maybe else 1.0)
trained = _probe.differentiated(w.exp())
logged = _probe.differentiated(w.sin())
trained.sum().backward()
`
	answer := func(e *event.Probe) []any { return []any{torchtest.Line(e.Site), e.Holds} }
	torchtest.Expect(torchtest.RunWith(t, torchtest.Options{AnswersProbes: true}, code), answer, "3 true", "4 false", "5 true", "6 false")
	torchtest.Expect(torchtest.Run(t, code), answer)
}
