package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

// stepsProject has a module with each fate. internal/torch tests the gradients themselves against PyTorch.
var stepsProject = files{
	"pyproject.toml": "",
	"train.py": `import argparse, copy, os
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Linear(2, 2)
        self.blocks = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2), nn.Linear(2, 2), nn.ReLU())
        self.scale = nn.Parameter(torch.ones(1))
        self.spare = nn.Linear(2, 2)

    def embed(self, x):
        return self.blocks(self.stem(x))

    def forward(self, x):
        return self.embed(x) * self.scale

parser = argparse.ArgumentParser()
parser.add_argument("--thaw", action="store_true")
net, critic = Net(), nn.Linear(2, 1)
teacher = copy.deepcopy(net).requires_grad_(False)
if not parser.parse_args().thaw:
    net.stem.requires_grad_(False)
main = torch.optim.SGD([*net.stem.parameters(), *net.blocks.parameters()], lr=0.1)
other = torch.optim.SGD(critic.parameters(), lr=0.1)
if "RANK" in os.environ:
    torch.distributed.init_process_group("gloo")
    critic = nn.parallel.DistributedDataParallel(critic)
for x in torch.utils.data.DataLoader(torch.ones(8, 2)):
    main.zero_grad()
    critic(net(x) - teacher.embed(x)).sum().backward()
    main.step()
    other.zero_grad()
    critic(x).sum().backward()
    other.step()
`,
	"unused.py": "if False:\n    loss.backward()\n",
}

func steps(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Main(t.Context(), append([]string{"steps"}, args...), nil, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestStepsMarksEachModule(t *testing.T) {
	enter(t, stepsProject)
	const want = `train.py:32:5: followed: critic(net(x) - teacher.embed(x)).sum().backward()
  script: train.py
  optimizer: main (train.py:25:8)
  optimizer: other (train.py:26:9)
  teacher (Net): frozen; float32 on cpu
    scale (Parameter): frozen; float32[1] on cpu
    stem, spare (Linear): frozen
    blocks (Sequential): frozen
      0-2 (Linear): frozen
  critic (Linear): its gradient is cleared unused; held by other; float32 on cpu
  net (Net): mixed; float32 on cpu
    scale (Parameter): held by no optimizer; float32[1] on cpu
    stem (Linear): frozen; held by main
    blocks (Sequential): trained by main
      0-2 (Linear): trained by main
    spare (Linear): reached by no gradient
`
	steps(t, "--launch", "python train.py").expect(t, 0, want, "Followed 2 of 2 training steps.")
	steps(t).expect(t, 0, "(Linear): trained by other", "Followed 2 of 3")
	steps(t, "unused.py").expect(t, 0, "unused.py:2:5: missed: loss.backward()\n  obstacle: ", "Followed 0 of 1")
	steps(t, "--launch", "python train.py --thaw").expect(t, 0, "stem (Linear): trained by main", "Followed")
	steps(t, "--launch", "torchrun --nproc-per-node 2 train.py").expect(t, 0, "wrapper: DistributedDataParallel (train.py:29:14)", "Followed")
	steps(t, "absent.py").expect(t, 2, "", "no such file")
	steps(t, "--output-format", "sarif").expect(t, 2, "", "output format")
}

func TestStepsAsJSON(t *testing.T) {
	enter(t, stepsProject)
	type module struct {
		Name, Class, State, Path string
		Line                     int
		Optimizers               []string
		Modules                  []module
	}
	var document struct {
		Version int
		Steps   []struct {
			Line         int
			State, Entry string
			Modules      []module
		}
	}
	if err := json.Unmarshal([]byte(steps(t, "--output-format", "json").stdout), &document); err != nil || len(document.Steps) != 3 {
		t.Fatalf("got %+v, %v", document, err)
	}
	first := document.Steps[0]
	blocks := first.Modules[1].Modules[2]
	if first.Line != 32 || first.State != "followed" || first.Entry != "train.py" ||
		blocks.Name != "blocks" || blocks.State != "trained" || blocks.Optimizers[0] != "main" || blocks.Path != "train.py" || blocks.Line != 9 {
		t.Errorf("got %+v", first)
	}
}
