package models_test

import (
	"os"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/host"
	"gradvet/internal/models"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
	"gradvet/internal/torch"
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

// The interpreter takes a misspelt name for an unknown value, so nothing else would notice one.
func TestNamesThatModelsUseExist(t *testing.T) {
	reader := plan.NewReader(project.Open(source.Memory{}, nil, nil))
	in := eval.New(t.Context(), reader, precision.Default(), 1_000_000)
	world, natives := torch.New(in, host.New(in, host.Setup{Files: reader})), 0
	check := func(at source.Span, module, name string) {
		switch {
		case module == "_torch" || module == "_host":
			if natives++; world.External(module+"."+name) == nil {
				t.Errorf("%s: Go defines no %s.%s", enginetest.Line(at), module, name)
			}
		case strings.Contains("."+module, "._") && models.Find(module) != nil:
			if len(models.Find(module).Definitions[name]) == 0 {
				t.Errorf("%s: %s defines no %s", enginetest.Line(at), module, name)
			}
		}
	}
	inspectModels(t, func(at source.Span, node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Attribute:
			if object, ok := node.Object.(*syntax.Name); ok {
				check(at, object.ID, node.Name)
			}
		case *syntax.Import:
			if node.Member != "" && node.Member != "*" {
				check(at, node.Module, node.Member)
			}
		}
	})
	if natives == 0 {
		t.Error("no use of _torch or _host was found")
	}
}
