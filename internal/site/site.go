// Package site says where in the project, and when in a run, something happened.
package site

import (
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Site is an expression of the project's own code, with the calls that led to it.
// What happens inside a library is placed at the project's call into it.
type Site struct {
	File *source.File
	Node syntax.Node
	// Stmt is the innermost statement around Node.
	Stmt syntax.Stmt
	// Function holds Node; it is nil at the top level of a file.
	Function *syntax.Function
	Caller   *Site
	Depth    int
}

// Span returns the site's text range, or no place for a nil site.
func (s *Site) Span() source.Span {
	if s == nil {
		return source.Span{}
	}
	return s.Node.Extent().In(s.File)
}

// Stack lists the calls down to the site, outermost first.
func (s *Site) Stack() []*Site {
	if s == nil {
		return nil
	}
	return append(s.Caller.Stack(), s)
}

// Same reports whether two sites are one place reached through the same calls.
func Same(a, b *Site) bool {
	for ; a != nil && b != nil; a, b = a.Caller, b.Caller {
		if a.Node != b.Node {
			return false
		}
	}
	return a == b
}

// Diverge returns the outermost calls at which the ways to two sites part.
func Diverge(a, b *Site) (*Site, *Site) {
	left, right := a.Stack(), b.Stack()
	for i := range min(len(left), len(right)) {
		if left[i].Node != right[i].Node {
			return left[i], right[i]
		}
	}
	return a, b
}

// Loop is one execution of a loop.
type Loop struct {
	// At is nil for a loop that a library runs on its own.
	At *Site
	// Sampled says that the passes stand for many more.
	Sampled bool
	// MayBeEmpty says that nothing shows the loop to have a pass at all.
	MayBeEmpty bool
	// Counted says that the loop goes over a range or a stream, not over a list.
	Counted bool
	// Builds says that the loop runs in a constructor or a forward, where its passes are the layers of a network.
	Builds bool
	// Began is the clock's reading before the first pass.
	Began int
}

// Pass is one pass of a loop.
type Pass struct {
	*Loop
	Index int
	Outer *Pass
}

// Within reports whether a pass is the outer one, or lies inside it. Nil stands for the whole run.
func Within(pass, outer *Pass) bool {
	for pass != nil && pass != outer {
		pass = pass.Outer
	}
	return pass == outer
}

// InSample reports whether a pass lies in a loop that began after the clock's reading and stands for more passes.
func InSample(pass *Pass, since int) bool {
	for ; pass != nil && pass.Began > since; pass = pass.Outer {
		if pass.Sampled {
			return true
		}
	}
	return false
}

// Crossing returns the outermost loop in different passes of which a and b lie, or nil.
func Crossing(a, b *Pass) *Loop {
	var crossed *Loop
	for left := a; left != nil; left = left.Outer {
		for right := b; right != nil; right = right.Outer {
			if left.Loop == right.Loop && left.Index != right.Index {
				crossed = left.Loop
			}
		}
	}
	return crossed
}

// Store is a place that gave a value a name, or put it in an object or a container.
type Store struct {
	At *Site
	// Holder is the variable, attribute or container that received the value.
	Holder syntax.Expr
	// Value is the expression for exactly the stored value, if there is one.
	Value syntax.Expr
	// Nested says that the holder received a tuple or list around the value.
	Nested bool
	// Appended says that the holder grew, rather than replaced a value.
	Appended bool
}
