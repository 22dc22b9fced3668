package syntax

import (
	"sync"
	"sync/atomic"

	"gradvet/internal/source"
)

// Range is a node's bytes in its file's Text.
type Range struct{ Start, End int32 }

// Extent makes every type that embeds a Range a Node.
func (r Range) Extent() Range { return r }

// In places the range in its file.
func (r Range) In(file *source.File) source.Span {
	return source.Span{File: file, Start: int(r.Start), End: int(r.End)}
}

// Node is a statement or an expression, always as a pointer.
type Node interface{ Extent() Range }

// Expr is an expression node.
type Expr = Node

// Stmt is a statement node.
type Stmt = Node

// Module is a parsed file. It is safe for concurrent use.
type Module struct {
	File *source.File
	Code
	// Functions lists each def that is not inside another def, in source order.
	Functions []*Function
	// Summary is for package summary to fill.
	Summary Cache

	badStatements []Damage
	deferred      []*Deferred
}

// Code is the body of a module or of a function. Each run of it has one frame of slots.
type Code struct {
	Body []Stmt
	// Slots counts the frame's variables: parameters first and in order, then
	// locals, then the variables of its comprehensions.
	Slots       int
	IsGenerator bool
	// Damaged says that the whole function is left out; its Body is then empty. Most syntax errors cost only a BadStmt.
	Damaged bool
}

// Function is a def or a lambda. A lambda's body is one Return.
type Function struct {
	Range
	// Name is empty for a lambda.
	Name string
	// Class is the class whose body holds the def, or nil.
	Class *ClassDef
	// BodyRange lets a caller search the body's text without parsing it.
	BodyRange Range
	Params    []Param
	Returns   Expr
	// Summary is for package summary to fill.
	Summary Cache

	code Code
	// unparsed is set for the functions in Module.Functions.
	unparsed *unparsedBody
}

// Cache holds a value that follows from a tree alone, for as long as the tree lives.
type Cache struct {
	once  sync.Once
	value any
}

// Get returns the value, which the first call computes.
func (c *Cache) Get(compute func() any) any {
	c.once.Do(func() { c.value = compute() })
	return c.value
}

type unparsedBody struct {
	text   string
	lines  []line
	parse  sync.Once
	damage atomic.Pointer[[]Damage]
}

// Code returns the body, which is parsed on first use.
func (f *Function) Code() *Code {
	if f.unparsed != nil {
		f.unparsed.parse.Do(f.parseBody)
	}
	return &f.code
}

// Param is a parameter. Default and Annotation belong to the enclosing scope, and may be nil.
type Param struct {
	Range
	Name       string
	Kind       ParamKind
	Default    Expr
	Annotation Expr
}

// ParamKind is how a parameter is passed.
type ParamKind uint8

// The kinds of parameter.
const (
	Positional ParamKind = iota // or by keyword
	PositionalOnly
	KeywordOnly
	StarArgs
	StarKeywords
)
