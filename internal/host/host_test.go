package host_test

import (
	"testing"

	"gradvet/internal/engine/enginetest"
)

// The second backward is not spelt as a call: a form that never reaches it would get a root of its own for it.
const common = `-- job.py --
import torch
def train(twice):
    loss = torch.nn.Linear(2, 1)(torch.ones(2)).exp()
    loss.backward()
    if twice:
        again = loss.backward
        again()
`

func TestSurroundingsDecide(t *testing.T) { enginetest.Switches(t, "testdata", common) }
