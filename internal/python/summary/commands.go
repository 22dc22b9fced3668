package summary

import (
	"strings"

	"gradvet/internal/python/syntax"
)

// CommandGroup returns the `app` of a function that is decorated with `app.command()`, as in click and typer; or "".
func CommandGroup(definition *syntax.FunctionDef) string {
	for _, decorator := range definition.Decorators {
		if call, ok := decorator.(*syntax.Call); ok {
			decorator = call.Callee
		}
		if group, ok := strings.CutSuffix(Dotted(decorator), ".command"); ok {
			return group[strings.LastIndexByte(group, '.')+1:]
		}
	}
	return ""
}
