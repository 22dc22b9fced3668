package invariance

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/python/syntax"
)

var futureImport = regexp.MustCompile(`(?s)^(.*from __future__[^\n]*\n)?`)

// extract moves each call that is a statement, or the value of an assignment, into a function of its own.
func extract(t *testing.T, program files, elsewhere bool) files {
	extracted := maps.Clone(program)
	count := 0
	for _, module := range modules(t, program) {
		var edits []edit
		var helpers strings.Builder
		text := module.File.Text
		inspect(module, func(node syntax.Node) bool {
			call := wholeCall(node)
			if call == nil {
				return true
			}
			if params, ok := inputs(call, elsewhere); ok {
				count++
				header := fmt.Sprintf("helper_%d_%t(%s)", count, elsewhere, strings.Join(params, ", "))
				fmt.Fprintf(&helpers, "def %s:\n    return (%s)\n\n", header, text[call.Start:call.End])
				if elsewhere {
					header = "moved_helpers." + header
				}
				edits = append(edits, edit{call.Range, header})
			}
			return false
		})
		preamble := helpers.String()
		if elsewhere {
			extracted["moved_helpers.py"] += preamble
			preamble = "import moved_helpers\n"
		}
		start := len(futureImport.FindString(text))
		text = applyEdits(text, edits)
		extracted[module.File.Path] = text[:start] + preamble + text[start:]
	}
	return extracted
}

func wholeCall(node syntax.Node) (call *syntax.Call) {
	switch node := node.(type) {
	case *syntax.ExprStmt:
		call, _ = node.Value.(*syntax.Call)
	case *syntax.Assign:
		call, _ = node.Value.(*syntax.Call)
	}
	return call
}

// inputs returns the names that a helper must be given, or false if the call depends on its frame.
func inputs(call *syntax.Call, withGlobals bool) (names []string, ok bool) {
	ok = true
	syntax.Inspect(call, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Lambda, *syntax.Comprehension, *syntax.Walrus, *syntax.Yield, *syntax.Conditional, *syntax.Logical:
			ok = false
		case *syntax.Name:
			ok = ok && !slices.Contains([]string{"super", "globals", "locals", "vars", "eval", "exec"}, node.ID)
			if (withGlobals || node.Scope != syntax.Global) && !slices.Contains(names, node.ID) {
				names = append(names, node.ID)
			}
		}
		return ok
	})
	return names, ok
}
