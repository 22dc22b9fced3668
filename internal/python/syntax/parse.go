// Package syntax parses Python into a compact, immutable tree with names resolved to slots.
//
// Tree-sitter's cost is per token, so the package gives it as few as it can:
//
//  1. lines.go splits a file into logical lines, and contains half-typed brackets and strings.
//  2. outline.go nests the lines by indentation. It leaves the body of each outermost def for later.
//  3. shape.go reduces a line to its shape: `self.fc(x, 2)` becomes `x.x(x,x)`.
//  4. shapecache.go has tree-sitter parse, in one call, the shapes that it has not seen before.
//  5. lower*.go build the tree from each shape's nodes and the line's own tokens; scope.go resolves its names.
//
// As each line is parsed apart from its neighbours, a syntax error costs at most its statement: complete.go
// keeps a half-typed line, and damage.go stands in for any other.
package syntax

import (
	"errors"

	"gradvet/internal/source"
)

// The limits keep time, memory and the depth of every recursive pass bounded.
const (
	maxFileBytes       = 1 << 30
	maxNesting         = 200       // of brackets, of blocks and of lambdas
	maxExpressionDepth = 1000      // a + a + ... nests without brackets
	maxStatementDepth  = 4000      // and so does a chain of elifs
	maxShapeBytes      = 400 << 10 // of one line, and of one call of tree-sitter; about a byte a token
)

var (
	errTooLarge = errors.New("too large to parse")
	errTooDeep  = errors.New("nested more than 200 levels deep")
	errJunk     = errors.New("does not look like Python")
)

// Parse parses all of a file but the bodies of its functions.
// The error is a reason to skip the whole file, in words fit for the user; a syntax error is not one.
func Parse(file *source.File) (*Module, error) { return parseModule(file, false) }

// ParseLazily is Parse, but leaves a Deferred for each long assignment at the top level.
func ParseLazily(file *source.File) (*Module, error) { return parseModule(file, true) }

func parseModule(file *source.File, defers bool) (*Module, error) {
	split := splitLines(file.Text)
	if split.err != nil {
		return nil, split.err
	}
	module := &Module{File: file}
	l := &lowerer{text: file.Text, module: module, defers: defers}
	l.enterFrame(moduleScope)
	body, err := l.lowerLines(split.lines)
	if err != nil {
		return nil, err
	}
	module.Code = l.leaveFrame(body)
	module.badStatements = l.damage
	l.resolveNames()
	return module, nil
}

func (f *Function) parseBody() {
	l := &lowerer{text: f.unparsed.text}
	l.enterFunction(f)
	body, err := l.lowerLines(f.unparsed.lines)
	if err != nil || l.isBeyondLimits() || l.losesYield || len(f.unparsed.lines) == 0 {
		f.code = Code{Slots: len(f.Params), Damaged: true}
		f.unparsed.damage.Store(l.lossOf(f.Range, err))
		return
	}
	if len(l.damage) > 0 {
		f.unparsed.damage.Store(&l.damage)
	}
	f.code = l.leaveFrame(body)
	l.resolveNames()
}

// Comments lists a file's comments, each from its # to the end of its line.
func Comments(file *source.File) []Range { return splitLines(file.Text).comments }

// LogicalLines lists a file's logical lines, each from its first token to its last.
// The header of a block is a line of its own.
func LogicalLines(file *source.File) []Range {
	lines := splitLines(file.Text).lines
	ranges := make([]Range, len(lines))
	for i := range lines {
		ranges[i] = lines[i].Range
	}
	return ranges
}

func between(start, end int) Range { return Range{int32(start), int32(end)} }

func (r Range) of(text string) string { return text[r.Start:r.End] }
