package syntax

// The tree leaves out what cannot change a run: pass, docstrings, global,
// nonlocal, type aliases, parentheses, async and await.

// ExprStmt evaluates an expression for its effects.
type ExprStmt struct {
	Range
	Value Expr
}

// Assign is `Targets[0] = Targets[1] = Value`. With an Annotation, Value may be nil.
type Assign struct {
	Range
	Targets    []Expr
	Value      Expr
	Annotation Expr
}

// AugAssign is `Target Op= Value`; Op lacks the equals sign.
type AugAssign struct {
	Range
	Op            Operator
	Target, Value Expr
}

// If holds an elif as the only statement of Else. A match statement becomes an
// Assign to a hidden slot and a chain of Ifs, with a BadExpr to test a pattern that is no plain value.
type If struct {
	Range
	Test       Expr
	Then, Else []Stmt
}

// For is a for loop.
type For struct {
	Range
	Target, Iterable Expr
	Body, Else       []Stmt
}

// While is a while loop.
type While struct {
	Range
	Test       Expr
	Body, Else []Stmt
}

// With enters one context; several items become nested statements. Target may be nil.
type With struct {
	Range
	Context, Target Expr
	Body            []Stmt
}

// Try is a try statement.
type Try struct {
	Range
	Body          []Stmt
	Handlers      []Handler
	Else, Finally []Stmt
}

// Handler is `except Class as Target`; both may be nil.
type Handler struct {
	Class  Expr
	Target *Name
	Body   []Stmt
}

// Return leaves a function; Value may be nil.
type Return struct {
	Range
	Value Expr
}

// Raise raises Value, or raises again if that is nil.
type Raise struct {
	Range
	Value Expr
}

// Assert holds the test of an assert statement.
type Assert struct {
	Range
	Test Expr
}

// Delete is a del statement.
type Delete struct {
	Range
	Targets []Expr
}

// Break leaves a loop.
type Break struct{ Range }

// Continue starts a loop's next pass.
type Continue struct{ Range }

// FunctionDef binds a function. Decorators are in source order.
type FunctionDef struct {
	Range
	Target     *Name
	Decorators []Expr
	Function   *Function
}

// ClassDef binds a class. Bases holds keywords such as metaclass too.
type ClassDef struct {
	Range
	Target     *Name
	Decorators []Expr
	Bases      []Arg
	Body       []Stmt
}

// Import binds one name; a statement that imports several becomes several.
//
//	import a.b            Module "a.b", Target a
//	import a.b as c       Module "a.b", Target c, Aliased
//	from ..a import b     Module "a", Level 2, Member "b", Target b
//	from a import *       Module "a", Member "*", no Target
type Import struct {
	Range
	Module  string
	Level   int
	Member  string
	Aliased bool
	Target  *Name
}

// BadStmt stands for text that does not parse.
type BadStmt struct {
	Range
	// Reads are the variables that the text names, and Targets what it seems to assign to.
	Reads, Targets []Expr
}
