package engine_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

func TestSamplerOfRanksThatTrainAloneIsSpeculative(t *testing.T) {
	const program = `import argparse, torch
parser = argparse.ArgumentParser()
parser.add_argument("--shard", action="store_true")
model, data, sampler = torch.nn.Linear(2, 1), torch.load("data.pt"), None
if parser.parse_args().shard:
    torch.distributed.init_process_group("gloo")
    sampler = torch.utils.data.DistributedSampler(data)
    MORE
loader = torch.utils.data.DataLoader(data, sampler=sampler)
for epoch in range(100):
    for batch in loader:
        model(batch).sum().backward()
`
	for more, want := range map[string]bool{"torch.distributed.barrier()": true, "model = torch.nn.parallel.DistributedDataParallel(model)": false} {
		result := enginetest.Analyze(t, enginetest.Project(strings.Replace(program, "MORE", more, 1)))
		if found := result.Findings; len(found) != 1 || found[0].Rule != "sampler-epoch-not-set" || found[0].Speculative != want {
			t.Errorf("with %s, want one finding, with Speculative %v; got\n%s", more, want, enginetest.Text(result))
		}
	}
}
