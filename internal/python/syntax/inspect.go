package syntax

// Inspect visits a node and, if visit returns true, the statements and expressions
// in it, in source order. Entering a FunctionDef or a Lambda parses its body.
// The node may be nil, and visit never gets a nil one.
func Inspect(node Node, visit func(Node) bool) { inspector(visit).node(node) }

// Contains reports whether the node, or one that Inspect finds in it, is wanted.
func Contains(node Node, wanted func(Node) bool) (found bool) {
	Inspect(node, func(node Node) bool {
		found = found || wanted(node)
		return !found
	})
	return found
}

type inspector func(Node) bool

func (visit inspector) nodes(nodes ...Node) {
	for _, n := range nodes {
		visit.node(n)
	}
}

func (visit inspector) node(n Node) {
	for n != nil && visit(n) {
		// A chain of elifs is followed without recursion.
		if link, ok := n.(*If); ok && len(link.Else) == 1 {
			visit.node(link.Test)
			visit.nodes(link.Then...)
			n = link.Else[0]
			continue
		}
		if !visit.insideExpression(n) {
			visit.insideStatement(n)
		}
		return
	}
}

func (visit inspector) insideExpression(n Node) bool {
	switch n := n.(type) {
	case *Name, *Constant, *BadExpr:
	case *Format:
		visit.nodes(n.Parts...)
	case *Formatted:
		visit.node(n.Value)
	case *Attribute:
		visit.node(n.Object)
	case *Subscript:
		visit.nodes(n.Object, n.Index)
	case *Slice:
		visit.nodes(n.Low, n.High, n.Step)
	case *Call:
		visit.node(n.Callee)
		visit.arguments(n.Args)
	case *Unary:
		visit.node(n.Operand)
	case *Binary:
		visit.nodes(n.Left, n.Right)
	case *Logical:
		visit.nodes(n.Left, n.Right)
	case *Compare:
		visit.nodes(n.Operands...)
	case *Conditional:
		visit.nodes(n.Then, n.Test, n.Else)
	case *Sequence:
		visit.nodes(n.Items...)
	case *Starred:
		visit.node(n.Value)
	case *Mapping:
		for i, key := range n.Keys {
			visit.nodes(key, n.Values[i])
		}
	case *Comprehension:
		visit.nodes(n.Key, n.Value)
		for _, clause := range n.Clauses {
			visit.nodes(clause.Target, clause.Iterable)
			visit.nodes(clause.Tests...)
		}
	case *Lambda:
		visit.function(n.Function)
	case *Walrus:
		visit.nodes(n.Target, n.Value)
	case *Yield:
		visit.node(n.Value)
	default:
		return false
	}
	return true
}

func (visit inspector) insideStatement(n Node) {
	switch n := n.(type) {
	case *ExprStmt:
		visit.node(n.Value)
	case *BadStmt:
		visit.nodes(n.Reads...)
		visit.nodes(n.Targets...)
	case *Assign:
		visit.nodes(n.Targets...)
		visit.nodes(n.Annotation, n.Value)
	case *Deferred:
		visit.blocks(n.Code().Body)
	case *AugAssign:
		visit.nodes(n.Target, n.Value)
	case *If:
		visit.node(n.Test)
		visit.blocks(n.Then, n.Else)
	case *For:
		visit.nodes(n.Target, n.Iterable)
		visit.blocks(n.Body, n.Else)
	case *While:
		visit.node(n.Test)
		visit.blocks(n.Body, n.Else)
	case *With:
		visit.nodes(n.Context, n.Target)
		visit.blocks(n.Body)
	case *Try:
		visit.blocks(n.Body)
		for _, handler := range n.Handlers {
			visit.node(handler.Class)
			visit.name(handler.Target)
			visit.blocks(handler.Body)
		}
		visit.blocks(n.Else, n.Finally)
	case *Return:
		visit.node(n.Value)
	case *Raise:
		visit.node(n.Value)
	case *Assert:
		visit.node(n.Test)
	case *Delete:
		visit.nodes(n.Targets...)
	case *FunctionDef:
		visit.nodes(n.Decorators...)
		visit.name(n.Target)
		visit.function(n.Function)
	case *ClassDef:
		visit.nodes(n.Decorators...)
		visit.name(n.Target)
		visit.arguments(n.Bases)
		visit.blocks(n.Body)
	case *Import:
		visit.name(n.Target)
	}
}

func (visit inspector) blocks(blocks ...[]Stmt) {
	for _, body := range blocks {
		visit.nodes(body...)
	}
}

func (visit inspector) name(name *Name) {
	if name != nil {
		visit(name)
	}
}

func (visit inspector) arguments(args []Arg) {
	for _, arg := range args {
		visit.node(arg.Value)
	}
}

func (visit inspector) function(f *Function) {
	for _, param := range f.Params {
		visit.nodes(param.Annotation, param.Default)
	}
	visit.node(f.Returns)
	visit.blocks(f.Code().Body)
}
