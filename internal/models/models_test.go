package models_test

import (
	"os"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/models"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

const common = `-- nets.py --
import torch
from torch.utils.checkpoint import checkpoint
class Repeated(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.block = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2)
    def forward(self, x):
        x = checkpoint(self.block, self.first(x), use_reentrant=True)
        return checkpoint(self.block, x, use_reentrant=True)
`

func TestLibrariesDecide(t *testing.T) { enginetest.Switches(t, "testdata", common) }

// inspectModels visits every node of every model, and so parses every body.
func inspectModels(t *testing.T, visit func(at source.Span, node syntax.Node)) (modules []*syntax.Module) {
	t.Helper()
	entries, err := os.ReadDir("python")
	if err != nil || len(entries) == 0 {
		t.Fatal("no models", err)
	}
	for _, entry := range entries {
		module := models.Find(strings.TrimSuffix(entry.Name(), ".py")).Syntax
		for _, statement := range module.Body {
			syntax.Inspect(statement, func(node syntax.Node) bool {
				visit(node.Extent().In(module.File), node)
				return true
			})
		}
		modules = append(modules, module)
	}
	return modules
}

func TestModelsParse(t *testing.T) {
	for _, module := range inspectModels(t, func(source.Span, syntax.Node) {}) {
		for _, damage := range module.Damage() {
			t.Errorf("%s does not parse", enginetest.Line(damage.In(module.File)))
		}
	}
}
