package engine

import (
	"regexp"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// A module can fail on its own only by writing in place or by keeping a tensor between calls.
var (
	keepsState = regexp.MustCompile(`self\.\w+(, self\.\w+|\[[^\n]*\])* = |self\.\w+\.append\(|register_buffer\(`)
	// In a constructor: a value derived from a parameter, a write to one, or a layer that works in place on another's output.
	constructsBadly = regexp.MustCompile(`\.(weight|bias)(\[[^\n]*\])? [-+*/]= |\.(weight|bias)\[[^\n]*\] = |\.(weight|bias)\.[a-z_]+_\(|Dropout\w*\([^\n]*(inplace|True)`)
)

// suspectForwards lists the methods through which the classes in a file are worth training on their own.
func suspectForwards(file *project.File) (entries []*syntax.Function) {
	functions := functionsOf(file)
	for _, forward := range functions {
		if forward.Name != "forward" || forward.Class == nil || len(forward.Params) == 0 || forward.Params[0].Name == "ctx" {
			continue
		}
		writes, keeps := effects(file, forward, functions, map[*syntax.Function]bool{})
		for _, method := range functions {
			if method.Class != forward.Class {
				continue
			}
			text := bodyText(file, method)
			writes = writes || containsAny(text, []string{".weight", ".bias", "Dropout"}) && constructsBadly.MatchString(text) ||
				method.Name == "__init__" && derivesFromParameter(text)
			// Users call a module's own wrappers of forward as well.
			if keeps && method.Name[0] != '_' && method != forward && containsAny(text, []string{"self.forward(", "self("}) {
				entries = append(entries, method)
			}
		}
		if writes || keeps {
			entries = append(entries, forward)
		}
	}
	return entries
}

// effects tells whether a function, or one in its file that it names, may write in place or keep state.
func effects(file *project.File, function *syntax.Function, all []*syntax.Function, seen map[*syntax.Function]bool) (writes, keeps bool) {
	seen[function] = true
	text := bodyText(file, function)
	writes, keeps = mutates(text), keepsTensor(text)
	for _, callee := range all {
		if !seen[callee] && (callee.Class == nil || callee.Class == function.Class) && callee.Name != "__init__" && calls(text, callee.Name) {
			calleeWrites, calleeKeeps := effects(file, callee, all, seen)
			writes, keeps = writes || calleeWrites, keeps || calleeKeeps
		}
	}
	return writes, keeps
}

func mutates(text string) bool {
	for at := 1; at+1 < len(text); at++ {
		before, after := text[at-1], text[at+1]
		switch text[at] {
		case '=':
			if after == ' ' && (strings.IndexByte("-+*/&|", before) >= 0 || strings.HasSuffix(text[:at], "] ")) {
				return true
			}
		case '_':
			if after == '(' && 'a' <= before && before <= 'z' {
				return true
			}
		}
	}
	return false
}

func keepsTensor(text string) bool {
	for line := range strings.Lines(text) {
		target, _, assigns := strings.Cut(line, " = ")
		if (assigns && strings.Contains(target, "self.") || containsAny(line, []string{".append(", "register_buffer("})) && keepsState.MatchString(line) {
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
