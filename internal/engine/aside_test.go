package engine_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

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

// Each program has one finding. It is speculative as written, and shown once the first text is replaced by the second.
var kindsBesideTraining = []struct{ name, program, from, to string }{
	{"the module needs a changed argument", usesBlock + strings.NewReplacer("x):", "x, fast=False):", "y += x", "if fast: y += x").Replace(faultyModule),
		"fast=False", "fast=True"},
	{"the module needs two unknown tests", usesBlock + strings.Replace(faultyModule, "y += x", "if self.wide:\n            if self.deep: y += x", 1),
		"if self.deep: ", ""},
	{"no hook leads to the method", usesBlock + hookedModule, "self.forward(batch.value()).sum()", "batch.apply(lambda x: self.score(x))"},
	{"only its own program uses the module", lostTraining + "# none\n-- layers.py --\ndef helper(): pass\n-- timing.py --\n" + faultyModule +
		"if __name__ == '__main__':\n    Block()(torch.ones(2))\n", "# none", "from timing import Block"},
	{"the trainer is another project's", trainingScript + "from third.clip.parts.net import size\n-- third/clip/parts/net.py --\nsize = 2\n-- third/clip/parts/main.py --\n" +
		`import os, torch
from parts.net import size
loss = torch.ones(size, requires_grad=True).exp().sum()
loss.backward()
if os.path.exists(os.environ["LOG"]):
    loss.backward()
`, "from parts.net", "from third.clip.parts.net"},
}

func TestKindsBesideTraining(t *testing.T) {
	for _, kind := range kindsBesideTraining {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			for program, want := range map[string]bool{kind.program: true, strings.Replace(kind.program, kind.from, kind.to, 1): false} {
				result := enginetest.Analyze(t, enginetest.Project(program))
				if found := result.Findings; len(found) != 1 || found[0].Speculative != want {
					t.Errorf("want one finding, with Speculative %v, in\n%s\ngot\n%s", want, program, enginetest.Text(result))
				}
			}
		})
	}
}
