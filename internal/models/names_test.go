package models_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/host"
	"gradvet/internal/models"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
	"gradvet/internal/torch"
)

func isNativeModule(name string) bool { return name == "_torch" || name == "_host" }

// natives lists the functions of _torch and _host.
func natives() []string {
	all := slices.DeleteFunc(slices.Concat(torch.Natives(), host.Natives()), func(dotted string) bool {
		module, _, _ := strings.Cut(dotted, ".")
		return !isNativeModule(module)
	})
	slices.Sort(all)
	return all
}

// The interpreter matches exceptions by their names, and has no values for these.
var exceptions = strings.Fields(`AssertionError AttributeError Exception FileNotFoundError ImportError IndexError KeyError
	ModuleNotFoundError NotImplementedError RuntimeError StopIteration SystemExit TypeError ValueError`)

// isBuiltin reports whether the interpreter knows a name that a program has not bound.
func isBuiltin(t *testing.T, name string) (known bool) {
	t.Helper()
	reader := plan.NewReader(project.Open(source.InMemory(map[string]string{"main.py": "value = " + name + "\n"}), nil, nil))
	in := eval.New(t.Context(), reader, precision.Default(), 100_000)
	torch.New(in, host.New(in, host.Setup{Files: reader}))
	err := in.Run(func() {
		value := in.Attr(in.ProjectModule("main.py"), "value")
		_, unknown := value.(*py.Symbol)
		known = value != nil && !unknown
	})
	if err != nil {
		t.Fatal(err)
	}
	return known
}

// defines reports whether a model binds a name, itself or by a star import.
func defines(model *py.Model, name string) bool {
	if model == nil {
		return false
	}
	return len(model.Definitions[name]) > 0 || slices.ContainsFunc(model.Definitions["*"], func(star syntax.Stmt) bool {
		return defines(models.Find(star.(*syntax.Import).Module), name)
	})
}

// mistakes lists the names in a model that stand for nothing. The interpreter takes them for unknown values.
func mistakes(t *testing.T, model *py.Model) (found []string) {
	t.Helper()
	existing, builtins := natives(), map[string]bool{}
	check := func(node syntax.Node, holds bool, format string, args ...any) {
		if !holds {
			found = append(found, enginetest.Line(node.Extent().In(model.Syntax.File))+": "+fmt.Sprintf(format, args...))
		}
	}
	checkMember := func(node syntax.Node, module, name string) {
		if isNativeModule(module) {
			check(node, slices.Contains(existing, module+"."+name), "Go defines no %s.%s", module, name)
		} else if private := models.Find(module); private != nil && strings.Contains("."+module, "._") {
			check(node, defines(private, name), "%s defines no %s", module, name)
		}
	}
	for _, statement := range model.Syntax.Body {
		syntax.Inspect(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Name:
				if node.Scope == syntax.Global && !defines(model, node.ID) && !slices.Contains(exceptions, node.ID) {
					builtins[node.ID] = builtins[node.ID] || isBuiltin(t, node.ID)
					check(node, builtins[node.ID], "%s is not defined", node.ID)
				}
			case *syntax.Attribute:
				if object, ok := node.Object.(*syntax.Name); ok {
					checkMember(node, object.ID, node.Name)
				}
			case *syntax.Import:
				if node.Member != "" && node.Member != "*" {
					checkMember(node, node.Module, node.Member)
				} else if isNativeModule(node.Module) {
					check(node, node.Member == "" && !node.Aliased, "import %s under its own name, so that its uses can be checked", node.Module)
				}
			}
			return true
		})
	}
	return found
}

func TestNamesThatModelsUseExist(t *testing.T) {
	for _, module := range inspectModels(t, func(source.Span, syntax.Node) {}) {
		for _, mistake := range mistakes(t, models.Find(strings.TrimSuffix(module.File.Path, ".py"))) {
			t.Error(mistake)
		}
	}
}

func TestMistakesInAModelAreFound(t *testing.T) {
	for code, want := range map[string]string{
		"def f():\n    return _torch.data(False)\n":               "_torch is not defined",
		"import _torch\ndef f():\n    return _torch.dta(False)\n": "Go defines no _torch.dta",
		"from _host import anything\n":                            "Go defines no _host.anything",
		"import _host as host\n":                                  "import _host under its own name",
		"from _network import Prat\n":                             "_network defines no Prat",
		"class A:\n    def f(self):\n        return lenn(self)\n": "lenn is not defined",
		// A model runs one definition at a time, so a name that another statement binds is never there.
		"if True:\n    LIMIT = 1\n": "LIMIT is not defined",
	} {
		model, err := models.Parse(source.NewFile("model.py", code))
		if err != nil {
			t.Fatal(err)
		}
		if got := mistakes(t, model); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%q gives %q, want %q", code, got, want)
		}
	}
}

// documented lists what the first column of the manual's tables names, in the section with the title.
func documented(t *testing.T, title string) (names []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(cases.Repository(t), "docs", "writing-a-model.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## "+title+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile(`(?m)^\|([^|]*)\|`).FindAllStringSubmatch(section, -1) {
		for _, code := range regexp.MustCompile("`([\\w.]+)[^`]*`").FindAllStringSubmatch(row[1], -1) {
			names = append(names, code[1])
		}
	}
	if len(names) == 0 {
		t.Fatalf("the section %q lists nothing", title)
	}
	return names
}

func TestManualListsExactlyTheNatives(t *testing.T) {
	listed, existing := documented(t, "Natives"), natives()
	for _, name := range existing {
		if !slices.Contains(listed, name) {
			t.Errorf("docs/writing-a-model.md lacks %s", name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(existing, name) {
			t.Errorf("docs/writing-a-model.md lists %s, which does not exist", name)
		}
	}
}

func TestModelsUseTheMarkersOfTheManual(t *testing.T) {
	unused := map[string]bool{}
	for _, marker := range documented(t, "Markers") {
		unused[marker] = true
	}
	inspectModels(t, func(_ source.Span, node syntax.Node) {
		switch node := node.(type) {
		case *syntax.Name:
			delete(unused, node.ID)
		case *syntax.Attribute:
			delete(unused, node.Name)
		case *syntax.Constant:
			delete(unused, fmt.Sprint(node.Value))
		}
	})
	if len(unused) > 0 {
		t.Errorf("docs/writing-a-model.md lists %v, which no model uses", slices.Sorted(maps.Keys(unused)))
	}
}
