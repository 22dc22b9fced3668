package py

import (
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
)

// Model is a library's module, written for the interpreter. Only the statements that a run needs are executed.
type Model struct {
	Syntax *syntax.Module
	// Definitions holds the top-level statements by the name that they bind; "*" has the star imports.
	Definitions map[string][]syntax.Stmt
}

// Module is an imported module. Its code runs when something is first read from it:
// most of what a project imports has no bearing on training.
type Module struct {
	// Name is a model's dotted name, or a project module's path.
	Name    string
	Syntax  *syntax.Module
	Globals *Dict
	IsModel bool

	Model   *Model
	Started bool
	// Defers says that definitions wait until they are needed; Deferred lists those.
	Defers   bool
	Deferred []*Lazy
	Stars    []Value
	Defined  map[string]bool
	// Found is where the interpreter notes the names that a model has from elsewhere.
	Found Table
}

// Lazy is a global whose value is worked out when it is first read: a from-import, or a
// definition in an imported module. A library's files define far more than one run uses.
type Lazy struct {
	Name string
	// Either From and Member, or Statement, is set.
	From      Value
	Member    string
	Statement syntax.Stmt
	Started   bool
}

// FoldName lets "image_model" find ImageModel.
func FoldName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// BinderOf returns the module whose own code has bound a name of this one: itself, or one that it star-imports.
func (m *Module) BinderOf(name string) *Module {
	for pending, i := []*Module{m}, 0; i < len(pending); i++ {
		if pending[i].Globals.Stored(name) != nil {
			return pending[i]
		}
		for _, star := range slices.Backward(pending[i].Stars) {
			if other, ok := star.(*Module); ok && !slices.Contains(pending, other) {
				pending = append(pending, other)
			}
		}
	}
	return m
}
