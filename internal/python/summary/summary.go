// Package summary says what a piece of Python may read, write and call, from its syntax tree alone.
// Layout, comments and annotations have no effect on a summary.
package summary

import (
	"slices"

	"gradvet/internal/python/syntax"
)

// Summary describes what code does itself; what its callees do is not included.
// It is immutable, and safe for concurrent use.
type Summary struct {
	// Calls holds the last component of each callee: `step` for `self.opt.step()`. A decorator counts as called.
	Calls Names
	// DottedCalls holds the callees that are a chain of names, whole: `self.opt.step`, `print`.
	DottedCalls Names
	// AttributesRead and AttributesWritten include those that getattr, hasattr, setattr and delattr name by a literal.
	// To call a method is to read it; to delete an attribute is to write it.
	AttributesRead, AttributesWritten Names
	// GlobalsRead includes the builtins. At the top level, GlobalsWritten holds every name that is bound.
	GlobalsRead, GlobalsWritten Names
	// Imports lists the import statements, in source order.
	Imports []*syntax.Import

	// WritesInPlace says that there is an augmented assignment, or that an item is assigned or deleted.
	WritesInPlace bool
	// WritesClosure says that a variable of a function around the summarised code is assigned.
	WritesClosure bool
	// SetsComputedAttributes says that AttributesWritten may be incomplete: the code
	// calls setattr or delattr with a name that is no literal, or uses __dict__, vars or globals.
	SetsComputedAttributes bool
	// GetsComputedAttributes says the same of AttributesRead.
	GetsComputedAttributes bool
	// Yields says that the code itself has a yield, outside any function that it defines.
	Yields bool
	// Damaged says that some of the code does not parse, and so may do anything.
	Damaged bool
}

// Names is a sorted set.
type Names []string

// Has reports whether a name is in the set.
func (n Names) Has(name string) bool {
	_, found := slices.BinarySearch(n, name)
	return found
}

// HasAny reports whether one of the names is in the set.
func (n Names) HasAny(names ...string) bool { return slices.ContainsFunc(names, n.Has) }

// Of summarises a function's body, with the functions and classes that it defines. It parses the body.
func Of(function *syntax.Function) *Summary {
	return function.Summary.Get(func() any {
		c := &collector{}
		c.code(function.Code())
		return c.finish()
	}).(*Summary)
}

// OfModule summarises what importing a module runs: its top level and class bodies, and the
// decorators and defaults of its functions. It parses no body of a function, and no Deferred,
// of which it notes only the target.
func OfModule(module *syntax.Module) *Summary {
	return module.Summary.Get(func() any {
		c := &collector{skipsBodies: true}
		c.code(&module.Code)
		return c.finish()
	}).(*Summary)
}

// OfNodes summarises statements or expressions, with the functions that they define. The result is not cached.
func OfNodes(nodes ...syntax.Node) *Summary {
	c := &collector{}
	c.nodes(nodes)
	return c.finish()
}

// OfTopLevel summarises statements of a module as OfModule does the whole. The result is not cached.
func OfTopLevel(statements ...syntax.Stmt) *Summary {
	c := &collector{skipsBodies: true}
	c.nodes(statements)
	return c.finish()
}

// LastName returns the name of a variable or of an attribute, or "" for any other expression.
func LastName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		return e.Name
	}
	return ""
}

// Dotted spells a chain of names, such as `a.b.c`, or returns "" for any other expression.
func Dotted(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.ID
	case *syntax.Attribute:
		if object := Dotted(e.Object); object != "" {
			return object + "." + e.Name
		}
	}
	return ""
}

// Literal returns the value of a string literal.
func Literal(e syntax.Expr) (text string, ok bool) {
	if constant, isConstant := e.(*syntax.Constant); isConstant {
		text, ok = constant.Value.(string)
	}
	return text, ok
}
