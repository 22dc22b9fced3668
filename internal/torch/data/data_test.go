package data_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestAPassOverASamplerTaintsItsLoss(t *testing.T) {
	r := torchtest.Run(t, `
from torch.utils.data import DataLoader, DistributedSampler
sampler = DistributedSampler(somewhere.dataset, seed=7)
model, loader = nn.Linear(2, 2), DataLoader(somewhere.dataset, sampler=sampler)
for batch in loader:
    model(batch).sum().backward()
    break
sampler.set_epoch(3)
for batch in loader:
    model(torch.ones(2)).sum().backward()
    break
`)
	torchtest.Expect(r, func(e *event.Shuffle) []any {
		return []any{torchtest.Line(e.Site), torchtest.Line(e.Made), torchtest.Line(e.EpochSet), e.Inputs[1][0].Value, e.Inputs[2][0].Value}
	}, "4 2 0 7 0", "8 2 7 7 3")
	torchtest.Expect(r, func(e *event.BatchLoaded) []any { return []any{torchtest.Line(e.Shuffles[0].Site)} }, "4", "8")
	torchtest.Expect(r, func(e *event.BackwardFinished) []any { return []any{len(e.Shuffles)} }, "1", "0")
}

func TestABatchHasAGraphOnlyIfTheDataSetKeepsOne(t *testing.T) {
	for features, want := range map[string]string{"torch.ones(4, 2)": "never", "nn.Linear(2, 2)(torch.ones(4, 2))": "always"} {
		r := torchtest.Run(t, `
from torch.utils.data import DataLoader, TensorDataset
for (x,) in DataLoader(TensorDataset(`+features+`)):
    x.sum().backward()
    break
`)
		torchtest.Expect(r, func(e *event.Backward) []any { return []any{r.When(e.Requires)} }, want)
	}
}
