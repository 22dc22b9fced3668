package syntax

import (
	"bytes"
	"strings"
)

func (l *lowerer) optional(n node) Expr {
	if n == nil {
		return nil
	}
	return l.expr(n)
}

func (l *lowerer) expr(n node) Expr {
	if n == nil || l.exceeds(l.expressionDepth >= maxExpressionDepth) {
		return l.fail()
	}
	l.expressionDepth++
	e := l.exprOfKind(n, l.extent(n))
	l.expressionDepth--
	return e
}

func (l *lowerer) exprOfKind(n node, at Range) Expr {
	switch n.kind() {
	case kindAtom:
		return l.atom(n, at)
	case kindEllipsis:
		return &Constant{at, Ellipsis{}}
	case kindAttribute:
		object, name := n.pair()
		if l.tokens[name.start()].missing {
			return &BadExpr{at}
		}
		return &Attribute{at, l.expr(object), l.identifier(name)}
	case kindCall:
		callee, arguments := n.pair()
		return &Call{at, l.expr(callee), l.arguments(arguments)}
	case kindSubscript:
		return l.subscript(n, at)
	case kindSlice:
		return l.slice(n, at)
	case kindWrapper, kindAnnotation:
		return l.expr(n.first())
	case kindAs:
		value, alias := n.pair()
		lowered := l.expr(value)
		l.failed, l.alias = l.failed || l.alias != nil, alias.first()
		return lowered
	case kindLambda:
		return l.lambda(n)
	case kindYield:
		l.scope.frame.isGenerator = true
		return &Yield{at, l.optional(n.first()), bytes.HasPrefix(l.shape[n.start():], []byte("yield from"))}
	case kindWalrus:
		name, value := n.pair()
		return l.walrus(at, name, l.expr(value))
	case kindConditional:
		return l.conditional(n, at)
	case kindUnary, kindNot, kindBinary, kindLogical, kindCompare:
		return l.operation(n, at)
	}
	return l.collection(n, at)
}

func (l *lowerer) operation(n node, at Range) Expr {
	first, second := n.pair()
	if l.tokens[n.start()].End == at.Start {
		at.Start = int32(skipBlanks(l.text, int(at.Start))) // after the sign that precedes an annotation
	}
	switch n.kind() {
	case kindUnary:
		if sign := l.tokens[n.start()].of(l.text); sign != "" {
			return &Unary{at, Operator(sign), l.expr(first)}
		}
		return l.expr(first)
	case kindNot:
		return &Unary{at, "not", l.expr(first)}
	case kindBinary:
		return &Binary{at, l.operator(first.end(), second.start()), l.expr(first), l.expr(second)}
	case kindLogical:
		return &Logical{at, l.operator(first.end(), second.start()), l.expr(first), l.expr(second)}
	}
	operands := n.children()
	count := operands.count()
	compare := &Compare{at, make([]Operator, count-1), make([]Expr, count)}
	for i := range count {
		operand := operands.next()
		if compare.Operands[i] = l.expr(operand); len(operands) > 0 {
			compare.Ops[i] = l.operator(operand.end(), operands.peek().start())
		}
	}
	return compare
}

// operator spells the operator that fills a part of the shape.
func (l *lowerer) operator(start, end int32) Operator {
	shape := bytes.TrimSpace(l.shape[start:end])
	switch string(shape) {
	case "not in":
		return "not in"
	case "is not":
		return "is not"
	case "<>":
		return "!="
	}
	if l.shape[start] == ' ' {
		start++
	}
	spelling := l.text[l.tokens[start].Start:l.tokens[int(start)+len(shape)-1].End]
	l.failed = l.failed || len(spelling) != len(shape)
	return Operator(spelling)
}

func (l *lowerer) conditional(n node, at Range) Expr {
	parts := n.children()
	then, test, otherwise := parts.next(), parts.next(), parts.next()
	var name node
	if then.kind() == kindWalrus { // the grammar reads `y := a if b else c` as `(y := a) if b else c`
		name, then = then.pair()
	}
	conditional := &Conditional{Range: Range{l.extent(then).Start, at.End}, Then: l.expr(then), Test: l.expr(test), Else: l.expr(otherwise)}
	if l.alias != nil {
		conditional.End = conditional.Else.Extent().End
	}
	if name != nil {
		return l.walrus(at, name, conditional)
	}
	return conditional
}

func (l *lowerer) walrus(at Range, name node, value Expr) Expr {
	scope, id := l.scope.outsideComprehensions(), l.identifier(name)
	scope.bind(id)
	return &Walrus{at, l.nameIn(scope, l.extent(name), id), value}
}

func (l *lowerer) atom(n node, at Range) Expr {
	text := at.of(l.text)
	switch {
	case l.tokens[n.start()].missing:
		return &BadExpr{at}
	case isQuote(text[len(text)-1]):
		return l.plainString(at)
	case startsNumber(text, 0):
		if value, ok := numberValue(text); ok {
			return &Constant{at, value}
		}
		return &BadExpr{at}
	case text == "None":
		return &Constant{at, nil}
	case text == "True" || text == "False":
		return &Constant{at, text == "True"}
	}
	return l.read(at, l.identifier(n))
}

func (l *lowerer) arguments(n node) []Arg {
	if n.kind() == kindGenerator {
		return []Arg{{Range: l.extent(n), Value: l.expr(n)}}
	}
	items := n.children()
	args := make([]Arg, items.count())
	for i := range args {
		arg, item := &args[i], items.next()
		arg.Range = l.extent(item)
		switch {
		case item.kind() == kindKeyword:
			name, value := item.pair()
			arg.Keyword, item = l.identifier(name), value
		case item.kind() == kindDoubleStar:
			arg.Stars, item = 2, item.first()
		case l.tokens[item.start()].starred:
			arg.Stars, arg.Start = 1, l.starBefore(item)
		}
		arg.Value = l.expr(item)
	}
	return args
}

// starBefore finds the star that the shape leaves out.
func (l *lowerer) starBefore(n node) int32 {
	return int32(strings.LastIndexByte(l.text[:l.tokens[n.start()].Start], '*'))
}

func (l *lowerer) subscript(n node, at Range) Expr {
	indices := n.children()
	object := l.expr(indices.next())
	first := indices.peek()
	if l.shape[first.end()] == ']' && !l.tokens[first.start()].starred {
		return &Subscript{at, object, l.expr(first)}
	}
	items := l.items(indices, l.expr)
	start := min(items[0].Extent().Start, l.extent(first).Start)
	return &Subscript{at, object, &Sequence{Range{start, l.tokens[n.end()-2].End}, Tuple, items}}
}

func (l *lowerer) slice(n node, at Range) Expr {
	var bounds [3]Expr
	position, end := 0, n.start()
	for parts := n.children(); len(parts) > 0; {
		part := parts.next()
		position += bytes.Count(l.shape[end:part.start()], []byte{':'})
		bounds[position], end = l.expr(part), part.end()
	}
	return &Slice{at, bounds[0], bounds[1], bounds[2]}
}
