package summary

import (
	"slices"

	"gradvet/internal/python/syntax"
)

// collector fills a Summary in one walk.
type collector struct {
	Summary
	skipsBodies bool
	// depth counts the functions around the current node that the summarised code defines.
	depth int
}

func (c *collector) finish() *Summary {
	s := c.Summary
	for _, names := range []*Names{&s.Calls, &s.DottedCalls, &s.AttributesRead, &s.AttributesWritten, &s.GlobalsRead, &s.GlobalsWritten} {
		slices.Sort(*names)
		*names = slices.Clone(slices.Compact(*names))
	}
	return &s
}

func (c *collector) code(code *syntax.Code) {
	c.Damaged = c.Damaged || code.Damaged
	c.nodes(code.Body)
}

func (c *collector) nodes(nodes []syntax.Node) {
	for _, node := range nodes {
		c.node(node)
	}
}

func (c *collector) node(node syntax.Node) { syntax.Inspect(node, c.visit) }

// visit reports whether all that the node holds is still to be visited, as something read.
func (c *collector) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Name:
		if n.Scope != syntax.Local {
			c.GlobalsRead = append(c.GlobalsRead, n.ID)
		}
	case *syntax.Attribute:
		c.AttributesRead = append(c.AttributesRead, n.Name)
		if n.Name == "__dict__" {
			c.GetsComputedAttributes, c.SetsComputedAttributes = true, true
		}
	case *syntax.Call:
		c.callee(n.Callee)
		c.reflection(n)
	case *syntax.Yield:
		c.Yields = c.Yields || c.depth == 0
	case *syntax.BadStmt:
		c.Damaged = true
		c.targets(n.Targets...)
	case *syntax.Lambda:
		c.function(n.Function)
		return false
	default:
		return !c.binding(node)
	}
	return true
}

// binding visits the whole of a node that binds something, and reports whether the node is such.
func (c *collector) binding(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Assign:
		if n.Value != nil {
			c.targets(n.Targets...)
			c.node(n.Value)
		}
	case *syntax.AugAssign:
		c.WritesInPlace = true
		c.targets(n.Target)
		c.node(n.Target)
		c.node(n.Value)
	case *syntax.Walrus:
		c.targets(n.Target)
		c.node(n.Value)
	case *syntax.Delete:
		c.targets(n.Targets...)
	case *syntax.For:
		c.targets(n.Target)
		c.node(n.Iterable)
		c.nodes(n.Body)
		c.nodes(n.Else)
	case *syntax.With:
		c.targets(n.Target)
		c.node(n.Context)
		c.nodes(n.Body)
	case *syntax.Try:
		c.nodes(n.Body)
		for _, handler := range n.Handlers {
			c.bind(handler.Target)
			c.node(handler.Class)
			c.nodes(handler.Body)
		}
		c.nodes(n.Else)
		c.nodes(n.Finally)
	case *syntax.Import:
		c.Imports = append(c.Imports, n)
		c.bind(n.Target)
	case *syntax.Deferred:
		c.bind(n.Target)
		if !c.skipsBodies {
			c.code(n.Code())
		}
	case *syntax.FunctionDef:
		c.definition(n.Target, n.Decorators)
		c.function(n.Function)
	case *syntax.ClassDef:
		c.definition(n.Target, n.Decorators)
		for _, base := range n.Bases {
			c.node(base.Value)
		}
		c.nodes(n.Body)
	default:
		return false
	}
	return true
}

func (c *collector) definition(target *syntax.Name, decorators []syntax.Expr) {
	c.bind(target)
	for _, decorator := range decorators {
		c.callee(decorator)
		c.node(decorator)
	}
}

func (c *collector) function(function *syntax.Function) {
	for _, param := range function.Params {
		c.node(param.Default)
	}
	if !c.skipsBodies || function.Name == "" {
		c.depth++
		c.code(function.Code())
		c.depth--
	}
}

func (c *collector) targets(targets ...syntax.Expr) {
	for _, target := range targets {
		switch t := target.(type) {
		case *syntax.Name:
			c.bind(t)
		case *syntax.Attribute:
			c.AttributesWritten = append(c.AttributesWritten, t.Name)
			c.SetsComputedAttributes = c.SetsComputedAttributes || t.Name == "__dict__"
			c.node(t.Object)
		case *syntax.Subscript:
			c.WritesInPlace = true
			c.node(t)
		case *syntax.Sequence:
			c.targets(t.Items...)
		case *syntax.Starred:
			c.targets(t.Value)
		}
	}
}

func (c *collector) bind(name *syntax.Name) {
	switch {
	case name == nil:
	case name.Scope == syntax.Global:
		c.GlobalsWritten = append(c.GlobalsWritten, name.ID)
	case name.Scope == syntax.Local && int(name.Depth) > c.depth:
		c.WritesClosure = true
	}
}

func (c *collector) callee(callee syntax.Expr) {
	if name := LastName(callee); name != "" {
		c.Calls = append(c.Calls, name)
	}
	if dotted := Dotted(callee); dotted != "" {
		c.DottedCalls = append(c.DottedCalls, dotted)
	}
}

// reflection notes the attributes that a call reaches by a string.
func (c *collector) reflection(call *syntax.Call) {
	switch callee := LastName(call.Callee); callee {
	case "getattr", "hasattr":
		noteAttribute(call, 1, &c.AttributesRead, &c.GetsComputedAttributes)
	case "setattr", "delattr":
		noteAttribute(call, 1, &c.AttributesWritten, &c.SetsComputedAttributes)
	case "__setattr__":
		// The method may be bound or not.
		noteAttribute(call, len(call.Args)-2, &c.AttributesWritten, &c.SetsComputedAttributes)
	case "vars", "globals":
		c.GetsComputedAttributes, c.SetsComputedAttributes = true, true
	}
}

func noteAttribute(call *syntax.Call, position int, names *Names, computed *bool) {
	if 0 <= position && position < len(call.Args) {
		if name, ok := Literal(call.Args[position].Value); ok {
			*names = append(*names, name)
			return
		}
	}
	*computed = true
}
