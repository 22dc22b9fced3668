package invariance

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// files maps paths to their text.
type files = map[string]string

// rewrites keep what a program does; TestRewritesKeepTheBehaviour asks PyTorch.
var rewrites = []struct {
	name  string
	moves bool // a finding may then stand at the call of a helper, or inside it
	apply func(*testing.T, files) files
}{
	{"rename", false, rename},
	{"reformat", false, reformat},
	{"relayout", false, relayout},
	{"into helpers", true, func(t *testing.T, program files) files { return extract(t, program, false) }},
	{"into another file", true, func(t *testing.T, program files) files { return extract(t, program, true) }},
}

var word = regexp.MustCompile(`\w+`)

func modules(t *testing.T, program files) []*syntax.Module {
	t.Helper()
	var parsed []*syntax.Module
	for _, path := range slices.Sorted(maps.Keys(program)) {
		if strings.HasSuffix(path, ".py") {
			module, err := syntax.Parse(source.NewFile(path, program[path]))
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			parsed = append(parsed, module)
		}
	}
	return parsed
}

func inspect(module *syntax.Module, visit func(syntax.Node) bool) {
	for _, statement := range module.Body {
		syntax.Inspect(statement, visit)
	}
}

type edit struct {
	syntax.Range
	text string
}

func insertion(offset int32, text string) edit {
	return edit{syntax.Range{Start: offset, End: offset}, text}
}

func applyEdits(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	var done int32
	for _, e := range slices.Compact(edits) {
		out.WriteString(text[done:e.Start] + e.text)
		done = e.End
	}
	return out.String() + text[done:]
}

// disguise hides what a name says, and can be undone.
func disguise(name string) string { return fmt.Sprintf("v_%x", name) }

// rename disguises each variable, function and class whose name nothing outside the Python code can depend on.
func rename(t *testing.T, program files) files {
	own, kept := map[string]bool{}, map[string]bool{}
	keep := func(text string) {
		for _, name := range word.FindAllString(text, -1) {
			kept[name] = true
		}
	}
	for path, text := range program {
		if keep(path); !strings.HasSuffix(path, ".py") {
			keep(text)
		}
	}
	parsed := modules(t, program)
	for _, module := range parsed {
		inspect(module, func(node syntax.Node) bool {
			if name := boundName(node); name != nil && name.Scope != syntax.InClass {
				own[name.ID] = true
			}
			keep(fixedNames(node))
			return true
		})
	}
	renamed := maps.Clone(program)
	for _, module := range parsed {
		renamed[module.File.Path] = word.ReplaceAllStringFunc(module.File.Text, func(name string) string {
			// A single letter may be the prefix of a string, an escape or a format.
			if own[name] && !kept[name] && len(name) > 1 && !strings.HasPrefix(name, "__") && !builtins[name] {
				return disguise(name)
			}
			return name
		})
	}
	return renamed
}

// builtins are those that programs also use as names of their own.
var builtins = map[string]bool{"input": true, "id": true, "max": true, "min": true, "sum": true, "type": true, "next": true}

func boundName(node syntax.Node) *syntax.Name {
	switch node := node.(type) {
	case *syntax.Name:
		if node.Scope == syntax.Local {
			return node
		}
	case *syntax.Assign:
		name, _ := node.Targets[0].(*syntax.Name)
		return name
	case *syntax.FunctionDef:
		return node.Target
	case *syntax.ClassDef:
		return node.Target
	}
	return nil
}

// fixedNames returns the words of a node that may be looked up by their spelling.
func fixedNames(node syntax.Node) string {
	var names []string
	switch node := node.(type) {
	case *syntax.Name:
		if node.Scope == syntax.InClass {
			return node.ID
		}
	case *syntax.Attribute:
		return node.Name
	case *syntax.Constant:
		text, _ := node.Value.(string)
		return text
	case *syntax.Import:
		return node.Module + " " + node.Member
	case *syntax.Call:
		for _, arg := range node.Args {
			names = append(names, arg.Keyword)
		}
	case *syntax.FunctionDef:
		for _, param := range node.Function.Params {
			if param.Default != nil || param.Kind == syntax.KeywordOnly {
				names = append(names, param.Name)
			}
		}
	}
	return strings.Join(names, " ")
}

// reformat puts each argument on a line of its own, adds comments and parentheses, and indents with tabs.
func reformat(t *testing.T, program files) files {
	reformatted := maps.Clone(program)
	for _, module := range modules(t, program) {
		var edits []edit
		text := module.File.Text
		inspect(module, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Format:
				return false
			case *syntax.Assign:
				if call, ok := node.Value.(*syntax.Call); ok && call.End == node.End && strings.HasSuffix(text[:call.Start], "= ") {
					edits = append(edits, insertion(call.Start, "(\n"), insertion(call.End, " )"))
				}
			case *syntax.Call:
				for _, arg := range node.Args {
					if _, generator := arg.Value.(*syntax.Comprehension); !generator {
						edits = append(edits, insertion(arg.Start, "# note\n  "))
					}
				}
			}
			return true
		})
		text = applyEdits(text, edits)
		if !strings.Contains(text, `"""`) && !strings.Contains(text, "\t") {
			text = indentation.ReplaceAllStringFunc(text, func(spaces string) string { return strings.Repeat("\t", len(spaces)/4) })
		}
		reformatted[module.File.Path] = text
	}
	return reformatted
}

var indentation = regexp.MustCompile(`(?m)^(    )+`)
