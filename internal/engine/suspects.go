package engine

import (
	"regexp"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/syntax"
)

// A module can fail on its own only by writing in place or by keeping a tensor between calls.
var (
	writesInPlace = regexp.MustCompile(`[-+*/&|]= |[a-z]_\(|\] = `)
	keepsState    = regexp.MustCompile(`self\.\w+(, self\.\w+)* = |self\.\w+\.append\(|register_buffer\(`)
	// In a constructor: a value derived from a parameter, a write to one, or a layer that works in place on another's output.
	constructsBadly = regexp.MustCompile(`\.(weight|bias)(\[[^\n]*\])? [-+*/]= |\.(weight|bias)\[[^\n]*\] = |\.(weight|bias)\.[a-z_]+_\(|Dropout\w*\([^\n]*(inplace|True)`)
)

// suspectForwards lists the forward methods of the classes in a file that are worth training on their own.
func suspectForwards(file *project.File) (forwards []*syntax.Function) {
	suspect, keeps := map[*syntax.ClassDef]bool{}, map[*syntax.ClassDef]bool{}
	functions := functionsOf(file)
	var helpers []string
	for _, function := range functions {
		if function.Class == nil && mutates(bodyText(file, function)) {
			helpers = append(helpers, function.Name)
		}
	}
	for _, function := range functions {
		text := bodyText(file, function)
		if function.Class != nil && function.Name == "forward" {
			keeps[function.Class] = strings.Contains(text, "] = ") || strings.Contains(text, " = ") && keepsState.MatchString(text)
		}
		switch {
		case function.Class == nil || suspect[function.Class]:
		case function.Name == "__init__":
			suspect[function.Class] = constructsBadly.MatchString(text) || derivesFromParameter(text)
		default:
			suspect[function.Class] = mutates(text) || strings.Contains(text, "self.") && keepsState.MatchString(text) || callsAny(text, helpers)
		}
	}
	for _, function := range functions {
		// Users call a module's own wrappers of forward as well.
		isEntry := function.Name == "forward" || keeps[function.Class] && function.Name[0] != '_' && containsAny(bodyText(file, function), []string{"self.forward(", "self("})
		if isEntry && suspect[function.Class] && len(function.Params) > 0 && function.Params[0].Name != "ctx" {
			forwards = append(forwards, function)
		}
	}
	return forwards
}

func mutates(text string) bool {
	return containsAny(text, []string{"= ", "_("}) && writesInPlace.MatchString(strings.ReplaceAll(text, "__(", "("))
}

func callsAny(text string, names []string) bool {
	for _, name := range names {
		if calls(text, name) {
			return true
		}
	}
	return false
}

// derivesFromParameter reports whether a constructor reads an attribute that it has made a parameter.
func derivesFromParameter(text string) bool {
	for line := range strings.Lines(text) {
		target, value, assigns := strings.Cut(strings.TrimSpace(line), " = ")
		if !assigns || !strings.Contains(value, "Parameter(") {
			continue
		}
		_, later, _ := strings.Cut(text, line)
		for line := range strings.Lines(later) {
			if _, value, assigns := strings.Cut(line, " = "); assigns && strings.Contains(value, target) {
				return true
			}
		}
	}
	return false
}
