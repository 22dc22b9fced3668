package engine_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

const trainingScript = `import torch
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for batch in torch.randn(9, 4, 2):
    optimizer.zero_grad()
    model(batch).sum().backward()
    optimizer.step()
`

// lostTraining trains a model that cannot be followed.
const lostTraining = `import torch, unmodelled
from layers import helper
unmodelled.build()(torch.randn(2)).sum().backward()
`

const faultyModule = `import torch
class Block(torch.nn.Module):
    def forward(self, x):
        y = x.sigmoid()
        y += x
        return y
`

const reusedLoss = `def update(model, batch):
    loss = model(batch).exp().sum()
    loss.backward()
    loss.backward()
`

const keptLosses = `import torch
model, losses, total = torch.nn.Linear(2, 1), [], 0
for epoch in range(100):
    for step, batch in enumerate(torch.utils.data.DataLoader(torch.load("data.pt"))):
        loss = model(batch).sum()
        loss.backward()
`

const moduleWithTrial = `from layers import project
-- layers.py --
import torch
def project(x): return x @ torch.ones(3, 2)
if __name__ == "__main__":
    # none
    project(torch.ones(2, 2))
`

const usesBlock = lostTraining + "from layers import Block\nprint(Block)\n-- layers.py --\ndef helper(): pass\n"

const hookedModule = `import lightning
class Block(lightning.LightningModule):
    def forward(self, x):
        self.calls = 1
        return x * 2
    def score(self, x):
        y = self.forward(x).sigmoid()
        y += x
        return y
    def training_step(self, batch, index):
        return self.forward(batch.value()).sum()
`

const unpickedArm = `import argparse, torch
parser = argparse.ArgumentParser()
parser.add_argument('--model', default='none')
args = parser.parse_args()
if args.model == 'narrow':
    model = torch.nn.Linear(2, 1)
elif args.model == 'wide':
    model = torch.nn.Linear(3, 1)
else:
    raise ValueError(args.model)
model(torch.ones(4, 2)).sum().backward()
`

// Each program has one finding. It is speculative as written, and shown once the first text is replaced by the second.
var speculativeKinds = []struct{ name, rule, program, from, to string }{
	{"nothing imports the module", "inplace-on-saved", lostTraining + "-- layers.py --\ndef helper(): pass\n" + faultyModule,
		"import helper", "import Block"},
	{"only dead code builds the module", "inplace-on-saved", lostTraining + "-- layers.py --\ndef helper(): pass\ndef build(): return Block()\n" + faultyModule,
		"import helper", "import build"},
	{"no decorator registers the module", "inplace-on-saved", lostTraining + "-- layers.py --\n" + faultyModule, "class Block", "@torch.jit.export\nclass Block"},
	{"only a dead file imports the module", "inplace-on-saved", lostTraining + "-- layers.py --\ndef helper(): pass\n" + faultyModule +
		"-- old.py --\nfrom layers import Block\ndef build(): return Block()\n", "from layers import helper", "from old import build"},
	{"a package that nothing imports exports the module", "inplace-on-saved", lostTraining + "from unmodelled.zoo import other\n-- layers.py --\ndef helper(): pass\n" +
		"-- zoo/__init__.py --\nfrom .blocks import Block\n-- zoo/blocks.py --\n" + faultyModule, "from unmodelled.zoo import other", "from zoo import other"},
	{"only a module's own trial makes the call", "shape-mismatch", moduleWithTrial, "from layers import project", "import torch"},
	{"that trial takes no arguments", "shape-mismatch", moduleWithTrial, "# none", "import sys; print(sys.argv[1])"},
	{"the shipped value of a setting picks no arm", "shape-mismatch", unpickedArm, "default='none'", "default='wide'"},
	{"nothing refers to the function", "backward-twice", trainingScript + "# none\n-- steps.py --\n" + reusedLoss, "# none", "from steps import update"},
	{"the dead function needs arguments", "backward-twice", trainingScript + "-- steps.py --\nimport torch\n" + reusedLoss,
		"(model, batch):", "():\n    model, batch = torch.nn.Linear(2, 1), torch.ones(2)"},
	{"no string names the function", "backward-twice", trainingScript + "target = 'none'\n-- steps.py --\n" + reusedLoss, "'none'", "'steps.update'"},
	{"only a second made-up call meets the wrapper", "wrapper-attribute", `import torch
class Learner:
    def __init__(self):
        self.net = torch.nn.Linear(2, 1)
    def fit(self, batch):
        print(self.net.weight)
        self.net = torch.nn.DataParallel(self.net)
        self.net(batch).sum().backward()
`, "backward()", "backward(); print(self.net.bias)"},
	{"a test picks the entries that another module shares", "state-dict-alias", `import torch, unmodelled
model, average = torch.nn.Linear(2, 1), torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
shared = {}
for step in range(100):
    optimizer.zero_grad()
    model(torch.randn(2)).sum().backward()
    optimizer.step()
    average.load_state_dict(shared, strict=False)
    state = model.state_dict()
    if unmodelled.shares_weight: shared["weight"] = state["weight"]
`, "average.load", "model.load"},
	{"only the first batch of each pass is drawn", "sampler-epoch-not-set", `import torch
torch.distributed.init_process_group("gloo")
model, data = torch.nn.Linear(2, 1), torch.load("data.pt")
loader = torch.utils.data.DataLoader(data, sampler=torch.utils.data.DistributedSampler(data))
for attempt in range(100):
    for batch in [next(iter(loader))]:
        model(batch).sum().backward()
`, "[next(iter(loader))]", "loader"},
	{"a script that loads a network by an unknown name", "inplace-on-saved", `import importlib, torch, unmodelled
unmodelled.load(unmodelled.name)(torch.randn(2)).sum().backward()
-- nets/__init__.py --
-- nets/wide.py --
` + faultyModule, "unmodelled.load(unmodelled.name)", `importlib.import_module("nets." + unmodelled.name).build()`},
	{"a script runs the module under autocast", "inplace-on-saved", `import torch
from layers import Block
first, head = torch.nn.Linear(2, 2), torch.nn.Linear(2, 1)
with torch.autocast("cpu"):
    extra = Block()(first(torch.ones(2)))
    loss = head(extra.detach()).sum()
loss.backward()
def never(loss): loss.backward()
-- layers.py --
import torch
class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.down = torch.nn.Linear(2, 2)
    def forward(self, x):
        y = x.float() * 2
        z = self.down(y)
        y += z
        return y
`, "extra.detach()", "extra"},
	{"the module needs a changed argument", "inplace-on-saved", usesBlock + strings.NewReplacer("x):", "x, fast=False):", "y += x", "if fast: y += x").Replace(faultyModule),
		"fast=False", "fast=True"},
	{"the module needs two unknown tests", "inplace-on-saved", usesBlock + strings.Replace(faultyModule, "y += x", "if self.wide:\n            if self.deep: y += x", 1),
		"if self.deep: ", ""},
	{"no hook leads to the method", "inplace-on-saved", usesBlock + hookedModule, "self.forward(batch.value()).sum()", "batch.apply(lambda x: self.score(x))"},
	{"only its own program uses the module", "inplace-on-saved", lostTraining + "# none\n-- layers.py --\ndef helper(): pass\n-- timing.py --\n" + faultyModule +
		"if __name__ == '__main__':\n    Block()(torch.ones(2))\n", "# none", "from timing import Block"},
	{"the trainer is another project's", "backward-twice", trainingScript + "from third.clip.parts.net import size\n-- third/clip/parts/net.py --\nsize = 2\n-- third/clip/parts/main.py --\n" +
		`import os, torch
from parts.net import size
loss = torch.ones(size, requires_grad=True).exp().sum()
loss.backward()
if os.path.exists(os.environ["LOG"]):
    loss.backward()
`, "from parts.net", "from third.clip.parts.net"},
	{"a library's users are its callers", "inplace-on-saved", lostTraining + "-- layers.py --\n" + faultyModule, lostTraining, ""},
	{"a test supplies the arguments", "backward-twice", "-- tests/steps.py --\n" + reusedLoss, "tests/", ""},
	{"an option tells an unknown loss what to detach", "backward-twice", `import torch
def update(criterion, batch):
    output = torch.nn.Linear(2, 2)(batch).exp()
    criterion(output, batch).backward()
    criterion(output, batch, 1).backward()
`, ", 1)", ")"},
	{"an unknown method returns its state", "stale-graph", `import torch
def train(agent, batches):
    optimizer = torch.optim.SGD(agent.parameters(), lr=0.1)
    state = None
    for batch in batches:
        optimizer.zero_grad()
        state = agent.improve(batch, state)
        state.sum().backward()
        optimizer.step()
`, "agent.improve(", "agent("},
	{"guidance trains only its input", "stale-graph", `import torch
class Sampler(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Linear(2, 2)
    def guide(self, noise):
        mean = self.net(noise).tanh()
        sample = torch.nn.Parameter(torch.zeros(2))
        optimizer = torch.optim.SGD([sample], lr=0.1)
        for _ in range(20):
            optimizer.zero_grad()
            (sample - mean).pow(2).sum().backward()
            optimizer.step()
`, "[sample]", "[sample, *self.parameters()]"},
	{"the caller owns the cache", "stale-graph", `import torch
class Attention(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.key, self.kept = torch.nn.Linear(2, 2), {}
    def forward(self, x, cache=None):
        key = self.key(x).exp()
        if cache is not None:
            if "key" in cache: key = key + cache["key"]
            cache["key"] = key
        self.last = key
        return key
`, `if "key" in cache: key = key + cache["key"]
            cache["key"] = key`, `key = self.kept["key"] = key + self.kept.get("key", 0)`},
	{"a list takes a loss on a schedule", "graph-retained", keptLosses + "        if step % 100 == 0: losses.append(loss)\n", "if step % 100 == 0: ", ""},
	{"a schedule resets the sum", "graph-retained", keptLosses + "        total += loss\n        if step % 10 == 0: total = 0\n", "if step % 10 == 0: total = 0", ""},
	{"a list takes each epoch's last loss", "graph-retained", keptLosses + "    losses.append(loss)\n", "    losses.append", "        losses.append"},
	{"a list lasts for one step", "graph-retained", `import torch, unmodelled
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for batch in unmodelled.batches:
    losses = []
    for part in torch.utils.data.DataLoader(batch):
        loss = model(part).sum()
        loss.backward()
        losses.append(loss)
    optimizer.step(); optimizer.zero_grad()
`, "    optimizer.step()", "        optimizer.step()"},
	{"one gradient passes from a phase to the next", "missing-zero-grad", trainingScript + `for batch in torch.load("more.pt"):
    model(batch).sum().backward()
    optimizer.step()
    optimizer.zero_grad()
`, "step()\n    optimizer.zero_grad()\n", "step()\n"},
	{"a step is only timed", "missing-zero-grad", `import time, torch
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
start = time.time()
for i in range(100):
    loss = model(torch.ones(2)).sum()
    loss.backward()
    optimizer.step()
print(time.time() - start)
`, "- start)", "- start, loss.item())"},
	{"no launcher starts one process", "ddp-reentrant-checkpoint", `import os, torch
from torch.utils.checkpoint import checkpoint
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.stem, self.body = torch.nn.Linear(2, 2), torch.nn.Linear(2, 1)
    def forward(self, x):
        return checkpoint(self.body, self.stem(x), use_reentrant=True)
model = Net()
if "RANK" in os.environ:
    torch.distributed.init_process_group("gloo")
    model = torch.nn.parallel.DistributedDataParallel(model, find_unused_parameters=int(os.environ["WORLD_SIZE"]) == 1)
model(torch.randn(4, 2)).sum().backward()
-- run.sh --
python main.py
`, "python main.py", "torchrun --nproc_per_node 8 main.py"},
	{"nothing makes a process group", "wrapper-attribute", trainingScript + `import steps
-- steps.py --
import torch
def update(batch):
    model = torch.nn.DataParallel(torch.nn.Linear(2, 1))
    model(batch).sum().backward()
    if torch.distributed.is_initialized():
        print(model.weight)
def join(): pass
`, "def join(): pass", "def join(): torch.distributed.init_process_group()"},
	{"a lone validation must fall on the last step", "rank-guarded-collective", `import torch, unmodelled
torch.distributed.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.BatchNorm1d(2))
for step in range(unmodelled.steps):
    model(torch.randn(4, 2)).sum().backward()
    if torch.distributed.get_rank() == 0 and (step + 1) % 50 == 0:
        with torch.no_grad():
            model(torch.randn(4, 2))
`, "unmodelled.steps", "1000"},
}

func TestSpeculativeKinds(t *testing.T) {
	for _, kind := range speculativeKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			for program, want := range map[string]bool{kind.program: true, strings.Replace(kind.program, kind.from, kind.to, 1): false} {
				result := enginetest.Analyze(t, enginetest.Project(program))
				if found := result.Findings; len(found) != 1 || found[0].Rule != kind.rule || found[0].Speculative != want {
					t.Errorf("want one %s finding, with Speculative %v, in\n%s\ngot\n%s", kind.rule, want, program, enginetest.Text(result))
				}
			}
		})
	}
}

func TestAValueThatStandsInIsStated(t *testing.T) {
	result := enginetest.Analyze(t, enginetest.Project(unpickedArm))
	if found := result.Findings; len(found) != 1 || strings.Join(found[0].Conditions, "; ") != `model = "wide"` {
		t.Errorf("want one finding that names the model, got\n%s", enginetest.Text(result))
	}
}

// Each program has no finding as written, and one once the first text is replaced by the second.
var silentKinds = []struct{ name, rule, program, from, to string }{
	{"a move to CUDA ends the run without a GPU", "backward-twice", `import torch
model = torch.nn.Linear(2, 1)
torch.nn.Linear(2, 1).cuda()
loss = model(torch.ones(2)).exp()
loss.backward()
if not torch.cuda.is_available():
    loss.backward()
`, ".cuda()", `.to("cuda" if torch.cuda.is_available() else "cpu")`},
	{"generation keeps only look-ups", "graph-retained", `import torch, unmodelled
embed, head = torch.nn.Embedding(9, 2), torch.nn.Linear(2, 9).eval()
sequence = embed(torch.zeros(1, dtype=torch.long))
for _ in range(unmodelled.length):
    token = head(sequence).argmax(-1)[-1:]
    sequence = torch.cat((sequence, embed(token)))
`, "embed(token)", "embed(token).exp()"},
	{"a long list is dealt out to the ranks", "rank-guarded-collective", `import torch, unmodelled
import torch.distributed as dist
dist.init_process_group("gloo")
model = torch.nn.Linear(2, 1)
examples = {}
examples.update(unmodelled.examples)
mine = [x for i, x in enumerate(list(examples.keys())) if i % dist.get_world_size() == dist.get_rank()]
for x in mine:
    model(torch.ones(2)).sum().backward()
    dist.barrier()
dist.all_reduce(torch.ones(1))
`, "    dist.barrier()", "    if dist.get_rank() == 0: dist.barrier()"},
}

func TestSilentKinds(t *testing.T) {
	for _, kind := range silentKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			for program, want := range map[string]int{kind.program: 0, strings.Replace(kind.program, kind.from, kind.to, 1): 1} {
				result := enginetest.Analyze(t, enginetest.Project(program))
				if found := result.Findings; len(found) != want || want == 1 && found[0].Rule != kind.rule {
					t.Errorf("want %d %s findings in\n%s\ngot\n%s", want, kind.rule, program, enginetest.Text(result))
				}
			}
		})
	}
}

func TestOneCauseGivesOneFinding(t *testing.T) {
	for rule, program := range map[string]string{
		"ddp-unused-parameter": `import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.used, self.heads = torch.nn.Linear(2, 1), torch.nn.ModuleList([
            torch.nn.Linear(2, 1),  # first
            torch.nn.Linear(2, 1),  # second
        ])
    def forward(self, x):
        return self.used(x)
torch.distributed.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(Net())
for batch in torch.randn(99, 2):
    model(batch).sum().backward()
`,
		"wrapper-attribute": `import torch
model = torch.nn.DataParallel(torch.nn.Linear(2, 1))
model(torch.randn(2)).sum().backward()
print(model.weight)  # first
print(model.bias)  # second
`,
		"inplace-on-leaf": `import torch
table = torch.zeros(4, requires_grad=True)
table[0] = 1  # first
table[1] = 2  # second
table.sum().backward()
`,
		"missing-zero-grad": `import torch
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
model(torch.randn(2)).sum().backward()
optimizer.step()  # first
for batch in torch.randn(99, 2):
    model(batch).sum().backward()
    optimizer.step()  # second
`,
	} {
		t.Run(rule, func(t *testing.T) {
			lineOf := func(mark string) int {
				before, _, _ := strings.Cut(program, mark)
				return 1 + strings.Count(before, "\n")
			}
			result := enginetest.Analyze(t, enginetest.Project(program))
			if len(result.Findings) != 1 || result.Findings[0].Rule != rule {
				t.Fatalf("got\n%s", enginetest.Text(result))
			}
			found := result.Findings[0]
			lines := []int{found.At.File.Position(found.At.Start).Line}
			for _, at := range found.Folded {
				lines = append(lines, at.File.Position(at.Start).Line)
			}
			if want := []int{lineOf("# first"), lineOf("# second")}; !slices.Equal(lines, want) {
				t.Errorf("the finding stands for lines %v, want %v", lines, want)
			}
		})
	}
}

func TestPinnedAccelerateDecidesWhetherSavingWaits(t *testing.T) {
	const program = `import torch
from accelerate import Accelerator
from accelerate.utils import ProjectConfiguration
accelerator = Accelerator(project_config=ProjectConfiguration(project_dir="out", automatic_checkpoint_naming=True))
model = accelerator.prepare(torch.nn.Linear(2, 1))
accelerator.backward(model(torch.randn(2, device=accelerator.device)).sum())
if accelerator.is_main_process:
    accelerator.save_state()
-- requirements.txt --
accelerate==`
	for version, want := range map[string]int{"0.21.0": 0, "0.22.0": 1} {
		if result := enginetest.Analyze(t, enginetest.Project(program+version)); len(result.Findings) != want {
			t.Errorf("with %s, want %d findings; got\n%s", version, want, enginetest.Text(result))
		}
	}
}
