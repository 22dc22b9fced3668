package syntax

import "strings"

func (l *lowerer) simpleStatement(body []Stmt, n node) []Stmt {
	at, operand := l.extent(n), n.first()
	if l.tokens[n.start()].starred {
		at.Start = l.starBefore(n)
	}
	switch n.kind() {
	case kindExpression:
		return l.expressionStatement(body, n, at)
	case kindReturn:
		return append(body, &Return{at, l.optional(operand)})
	case kindRaise:
		if operand.kind() == kindTuple { // raise Class, "message"
			operand = operand.first()
		}
		return append(body, &Raise{at, l.optional(operand)})
	case kindAssert:
		return append(body, &Assert{at, l.expr(operand)})
	case kindDelete:
		target := l.target(operand)
		if several, ok := target.(*Sequence); ok {
			return append(body, &Delete{at, several.Items})
		}
		return append(body, &Delete{at, []Expr{target}})
	case kindBreak:
		return append(body, &Break{at})
	case kindContinue:
		return append(body, &Continue{at})
	case kindImport:
		return l.imports(body, n)
	case kindImportFrom:
		return l.importsFrom(body, n)
	case kindGlobal:
		l.declare(n, declaredGlobal)
	case kindNonlocal:
		l.declare(n, declaredNonlocal)
	case kindPass:
	default:
		l.failed = true
	}
	return body
}

func (l *lowerer) expressionStatement(body []Stmt, n node, at Range) []Stmt {
	switch inner := n.first(); {
	case inner.kind() == kindAssign:
		return append(body, l.assignment(inner, at))
	case inner.kind() == kindAugAssign:
		target, value := inner.pair()
		op := l.operator(target.end(), value.start())
		return append(body, &AugAssign{at, op[:len(op)-1], l.target(target), l.expr(value)})
	case len(n) == 2 && (inner.kind() == kindEllipsis || inner.kind() == kindAtom && isQuote(l.text[at.End-1])):
		return body
	}
	return append(body, &ExprStmt{at, l.expressionList(n)})
}

func (l *lowerer) assignment(n node, at Range) Stmt {
	assign := &Assign{Range: at}
	for n.kind() == kindAssign {
		parts := n.children()
		assign.Targets = append(assign.Targets, l.target(parts.next()))
		if annotation := parts.take(kindAnnotation); annotation != nil {
			assign.Annotation = l.expr(annotation)
		}
		n = parts.next()
	}
	assign.Value = l.optional(n)
	return assign
}

func (l *lowerer) target(n node) Expr {
	if l.exceeds(l.expressionDepth >= maxExpressionDepth) {
		return l.fail()
	}
	l.expressionDepth++
	defer func() { l.expressionDepth-- }()
	switch n.kind() {
	case kindAtom:
		return l.bindName(n)
	case kindAttribute, kindSubscript:
		return l.expr(n)
	case kindWrapper:
		return l.target(n.first())
	case kindTupleTarget:
		if only := n.first(); only != nil && len(only) == len(n)-1 && l.shape[only.end()] != ',' {
			return l.target(only)
		}
		return l.sequence(n, Tuple, l.target)
	case kindTuple:
		return l.sequence(n, Tuple, l.target)
	case kindList:
		return l.sequence(n, List, l.target)
	}
	return l.fail()
}

func (l *lowerer) declare(n node, slot int32) {
	for names := n.children(); len(names) > 0; {
		l.scope.set(l.identifier(names.next()), slot)
	}
}

func (l *lowerer) imports(body []Stmt, n node) []Stmt {
	for items := n.children(); len(items) > 0; {
		stmt := &Import{Range: l.extent(n)}
		if item := items.next(); item.kind() == kindAliasedImport {
			path, alias := item.pair()
			stmt.Module, stmt.Target, stmt.Aliased = l.dottedName(path), l.bindName(alias), true
		} else {
			stmt.Module, stmt.Target = l.dottedName(item), l.bindName(item.first())
		}
		body = append(body, stmt)
	}
	return body
}

func (l *lowerer) importsFrom(body []Stmt, n node) []Stmt {
	items := n.children()
	from := Import{Range: l.extent(n)}
	path := items.next()
	for l.shape[int(path.start())+from.Level] == '.' {
		from.Level++
	}
	if from.Level > 0 {
		_, path = path.pair()
	}
	if path != nil {
		from.Module = l.dottedName(path)
	}
	for len(items) > 0 {
		stmt := from
		switch item := items.next(); item.kind() {
		case kindWildcardImport:
			stmt.Member = "*"
		case kindAliasedImport:
			member, alias := item.pair()
			stmt.Member, stmt.Target, stmt.Aliased = l.dottedName(member), l.bindName(alias), true
		default:
			stmt.Member, stmt.Target = l.dottedName(item), l.bindName(item.first())
		}
		body = append(body, &stmt)
	}
	return body
}

func (l *lowerer) dottedName(n node) string {
	name := l.extent(n).of(l.text)
	if !strings.ContainsAny(name, " \t\n\f#") {
		return name
	}
	var parts []string
	for names := n.children(); len(names) > 0; {
		parts = append(parts, l.identifier(names.next()))
	}
	return strings.Join(parts, ".")
}
