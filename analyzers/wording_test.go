package analyzers_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

func TestWording(t *testing.T) {
	const twoNetworks = `
maker, judge = torch.nn.Linear(2, 2), torch.nn.Linear(2, 1)
a, b = torch.optim.SGD(maker.parameters(), lr=0.1), torch.optim.SGD(judge.parameters(), lr=0.1)
fake = maker(torch.ones(2)).tanh()
`
	for name, c := range map[string]struct{ program, want, never string }{
		"a parameter's whole name": {program: `
class Critic(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Tanh(), torch.nn.Linear(2, 1))
        self.optimizer = torch.optim.SGD(self.net.parameters(), lr=0.1)
critic = Critic()
critic.net(torch.ones(2)).backward()
loss = critic.net(torch.ones(2))
critic.optimizer.step()
loss.backward()`, want: "`critic.net.2.weight`"},
		"a shared tensor on an object": {program: `
class State: pass
state = State()
hidden = torch.ones(2, requires_grad=True).exp()
state.hidden = hidden
hidden.sum().backward()
state.hidden.mean().backward()`, want: "main.py:5: it is stored in `state.hidden`"},
		"one optimizer": {program: twoNetworks + "fake.sum().backward()\nfake.mean().backward()\na.step()", want: "Add the losses"},
		"the first loss has its own optimizer": {
			program: twoNetworks + "judge(fake).backward()\nb.step()\njudge(-fake).backward()\na.step()",
			want:    "main.py:5: error[backward-twice] `fake` is not detached", never: "Add the losses",
		},
		"the second loss has its own optimizer": {
			program: twoNetworks + "fake.sum().backward()\na.step()\njudge(fake).backward()\nb.step()",
			want:    "main.py:7: error[backward-twice] `fake` is not detached", never: "Add the losses",
		},
		"a tensor without a name": {program: `
w = torch.ones(2, requires_grad=True)
table = {key: w.exp() for key in "a"}
for step in range(1000):
    (table["a"] * w).sum().backward()`, want: "main.py:3: this result has a graph", never: "gets a tensor"},
		"a helper that computes what it keeps": {program: `
model = torch.nn.Linear(2, 1)
kept = []
def note(out):
    kept.append(out.exp())
for step in range(1000):
    out = model(torch.ones(2))
    out.backward()
    note(out)`, want: "main.py:5: warning[graph-retained]"},
		"a helper that is passed no tensor": {program: `
model = torch.nn.Linear(2, 1)
kept, latest = [], {}
def note(key):
    kept.append(latest[key])
for step in range(1000):
    latest["out"] = model(torch.ones(2))
    latest["out"].backward()
    note("out")`, want: "main.py:5: warning[graph-retained]"},
		"a batch with an unknown number of parts": {program: `
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for batch in torch.utils.data.DataLoader(rows):
    optimizer.zero_grad()
    start = 0
    while start < len(batch):
        model(batch[start : start + 4]).sum().backward()
        optimizer.step()
        start += 4`, want: "the loop at `start < len(batch)` makes more than one pass"},
		"a backward inside the wrapper's call": {program: `
class Learner(torch.nn.Linear):
    def forward(self, x):
        super().forward(x).backward()
        optimizer.step()
torch.distributed.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(Learner(2, 1), static_graph=True)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
model(torch.ones(2))`, want: "inside the forward of its DDP wrapper", never: "without"},
		"a consequence": {program: `
model = torch.nn.Linear(2, 1).eval()
outs, total = [], 0
for step in range(1000):
    out = model(torch.ones(2))
    outs.append(out)
    total += out`, want: "main.py:7: for the same reason, `total` keeps"},
	} {
		t.Run(name, func(t *testing.T) {
			result := enginetest.Analyze(t, enginetest.Project("import torch"+c.program+"\n"))
			if len(result.Findings) != 1 {
				t.Fatal(enginetest.Text(result))
			}
			if text := enginetest.Text(result) + result.Findings[0].Help; !strings.Contains(text, c.want) || c.never != "" && strings.Contains(text, c.never) {
				t.Errorf("want %q and not %q:\n%s", c.want, c.never, text)
			}
		})
	}
}
