package analyzers_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

// The budget ends in the second pass, after its clear and before the step that would use the gradients of the first.
func TestAStepThatWasNotReachedMayUseTheGradients(t *testing.T) {
	program := "import torch\ndef hundred():\n" + strings.Repeat("    a = 1\n", 100) + "def thousand():\n" + strings.Repeat("    hundred()\n", 10) + `
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for i, batch in enumerate(torch.ones(1000, 2)):
    if i % 2 == 0:
        optimizer.zero_grad()
` + strings.Repeat("    thousand()\n", 260) + `
    model(batch).sum().backward()
    if (i + 1) % 2 == 0:
        optimizer.step()
`
	if result := enginetest.Analyze(t, enginetest.Project(program)); len(result.Findings) > 0 {
		t.Error(enginetest.Text(result))
	}
}

// Both the engine and the loss come from unknown code, which may as well have given tensors.
func TestAnUnknownThatIsHandedALossIsNoTensor(t *testing.T) {
	const program = `import pickle, torch
def build(path, *args):
    maker = pickle.load(open(path, "rb"))
    return maker(*args)
engine = build("engine.pickle", torch.ones(()))
task = build("task.pickle", engine)
for batch in torch.randn(3, 4):
    engine.backward(task.loss_of(batch))
`
	if result := enginetest.Analyze(t, enginetest.Project(program)); len(result.Findings) > 0 {
		t.Error(enginetest.Text(result))
	}
}
