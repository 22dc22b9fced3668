// Package internal_test holds the repository to the layers of docs/architecture.md.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gradvet/internal/cases"
)

// rule stands for each package below analyzers/.
const rule = "analyzers/*"

// belowTorch is what every part of the model of PyTorch may use.
const belowTorch = "source syntax summary settings slab guard site event py heap eval host precision torch/meta"

// mayImport lists, for each package, those of ours that it may use. internal/ and python/ are left off.
var mayImport = map[string]string{
	"source":   "",
	"syntax":   "source",
	"summary":  "syntax",
	"settings": "source syntax summary",
	"finding":  "source",

	"slab":      "",
	"guard":     "source",
	"site":      "source syntax",
	"precision": "site",
	"event":     "source guard site precision torch/meta",
	"py":        "source syntax guard site precision",
	"heap":      "source slab guard site precision py",
	"eval":      "source syntax summary slab guard site precision py heap",
	"models":    "source syntax py heap eval",
	"host":      "source syntax settings guard site py heap eval precision",
	"project":   "source syntax summary settings py heap eval models precision",
	"plan":      "source syntax summary settings project precision py heap eval",

	"torch/optable":     "torch/meta",
	"torch/meta":        "guard site",
	"torch/core":        belowTorch,
	"torch/tensor":      belowTorch + " torch/core torch/optable",
	"torch/infer":       belowTorch + " torch/core torch/tensor torch/optable",
	"torch/data":        belowTorch + " torch/core torch/tensor torch/infer",
	"torch/autograd":    belowTorch + " torch/core torch/tensor torch/infer",
	"torch/nn":          belowTorch + " torch/core torch/tensor torch/infer torch/autograd",
	"torch/optim":       belowTorch + " torch/core torch/tensor torch/infer torch/autograd torch/nn",
	"torch/distributed": belowTorch + " torch/core torch/tensor torch/infer torch/autograd torch/nn torch/optim",
	"torch/unknown":     belowTorch + " torch/core torch/tensor torch/infer torch/autograd torch/nn torch/optim",
	"torch/ops":         belowTorch + " torch/core torch/tensor torch/infer torch/autograd torch/nn torch/optim torch/unknown torch/optable",
	"torch/probe":       belowTorch + " torch/core torch/tensor torch/autograd torch/ops",
	"torch":             belowTorch + " torch/core torch/tensor torch/infer torch/autograd torch/nn torch/optim torch/unknown torch/ops torch/data torch/distributed torch/probe",

	"analysis":  "source syntax summary finding guard site event precision torch/meta",
	rule:        "source syntax summary finding guard site event analysis torch/meta",
	"analyzers": "analysis " + rule,
	"engine":    "source syntax settings finding guard site event py heap eval host torch torch/tensor torch/autograd torch/meta torch/nn project plan analysis precision",

	"config":   "source settings finding analysis",
	"baseline": "source syntax finding",
	"suppress": "source syntax finding analysis config",
	"check":    "source settings finding analysis analyzers engine config baseline suppress",

	"report":      "source finding analysis engine check",
	"fix":         "source finding check",
	"explain":     "source finding engine check",
	"lsp":         "source finding analysis engine config suppress check report fix explain",
	"cli":         "source finding analysis engine config baseline check report fix explain lsp",
	"cmd/gradvet": "cli",
}

// forTests may import anything, and only tests may import them.
var forTests = []string{"cases", "check/checktest", "engine/enginetest", "torch/torchtest", "torch/differential", "invariance"}

// withoutIO get their files from a source.Project.
var withoutIO = []string{"py", "heap", "syntax", "summary", "finding", "guard", "site", "event", "py heap eval", "models", "host", "torch", "project", "plan", "analysis", rule}

func layerName(folder string) string {
	if strings.HasPrefix(folder, "analyzers/") {
		return rule
	}
	return strings.TrimPrefix(strings.TrimPrefix(folder, "internal/"), "python/")
}

// imports maps each Go file of the product to what it imports, whatever its build tags.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	repository, found := os.DirFS(cases.Repository(t)), map[string][]string{}
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		found[name] = nil
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			found[name] = append(found[name], imported)
		}
		return err
	}
	for _, top := range []string{"cmd", "internal", "analyzers"} {
		if err := fs.WalkDir(repository, top, visit); err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func TestLayers(t *testing.T) {
	seen := map[string]bool{}
	for file, imported := range imports(t) {
		layer := layerName(path.Dir(file))
		if seen[layer] = true; slices.Contains(forTests, layer) {
			continue
		}
		allowed, listed := mayImport[layer]
		if !listed {
			t.Errorf("%s: give its package a place in mayImport and in docs/architecture.md", file)
			continue
		}
		for _, name := range imported {
			if reason := objection(layer, strings.Fields(allowed), name); reason != "" {
				t.Errorf("%s imports %s: %s", file, name, reason)
			}
		}
	}
	for layer := range mayImport {
		if !seen[layer] {
			t.Errorf("mayImport lists %s, which does not exist", layer)
		}
	}
}

func objection(layer string, allowed []string, imported string) string {
	folder, ours := strings.CutPrefix(imported, "gradvet/")
	switch {
	case ours && !slices.Contains(allowed, layerName(folder)):
		return "that crosses the layers"
	case imported == "os" && (slices.Contains(withoutIO, layer) || strings.HasPrefix(layer, "torch/")):
		return "the analysis does no I/O"
	case imported == "net" || imported == "net/http":
		return "gradvet uses no network"
	case imported == "os/exec" && layer != "cli":
		return "only the command line starts programs"
	case (imported == "C" || strings.Contains(imported, "tree-sitter")) && layer != "syntax":
		return "only the parser uses C"
	case strings.HasPrefix(imported, "go.lsp.dev/") && layer != "lsp":
		return "only the server speaks LSP"
	}
	return ""
}
