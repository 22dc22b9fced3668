package syntax

// statement takes the clauses of one statement from the block, and appends what they lower to.
func (l *lowerer) statement(body []Stmt, b *block) []Stmt {
	switch (*b)[0].role {
	case roleSimple:
		c, _ := b.next()
		for statements := l.open(c); len(statements) > 0; {
			body = l.simpleStatement(body, statements.next())
		}
	case roleIf:
		return append(body, l.ifStatement(b))
	case roleWhile, roleFor:
		return append(body, l.loop(b))
	case roleWith:
		return append(body, l.with(b.next()))
	case roleTry:
		return append(body, l.try(b))
	case roleMatch:
		c, cases := b.next()
		return l.match(body, c, cases)
	case roleDecorator, roleDef, roleClass:
		return append(body, l.definition(b))
	case roleDeferred:
		c, _ := b.next()
		return append(body, l.deferred(c))
	case roleTypeAlias:
		b.next()
	default:
		b.next()
		l.failed = true
	}
	return body
}

// header lowers a line that is one expression, less its keyword and colon.
func (l *lowerer) header(c *clause) Expr {
	if n := l.openAs(c, kindExpression); n != nil {
		return l.expressionList(n)
	}
	return l.fail()
}

// bareClause takes and lowers an else, try or finally, if that comes next.
func (l *lowerer) bareClause(b *block, r role) []Stmt {
	if !b.startsWith(r) {
		return nil
	}
	c, body := b.next()
	l.failed = l.failed || c.hasShape()
	return l.suite(body)
}

func (l *lowerer) ifStatement(b *block) Stmt {
	whole := *b
	var chain []*If
	for len(chain) == 0 || b.startsWith(roleElif) {
		c, body := b.next()
		chain = append(chain, &If{Range: c.Range, Test: l.header(c), Then: l.suite(body)})
		l.statementDepth++
	}
	chain[len(chain)-1].Else = l.bareClause(b, roleElse)
	for i, link := range chain {
		link.End = extentOf(whole, *b).End
		if i > 0 {
			chain[i-1].Else = []Stmt{link}
		}
	}
	return chain[0]
}

func (l *lowerer) loop(b *block) Stmt {
	whole := *b
	c, body := b.next()
	if c.role == roleWhile {
		loop := &While{Test: l.header(c), Body: l.suite(body), Else: l.bareClause(b, roleElse)}
		loop.Range = extentOf(whole, *b)
		return loop
	}
	loop := &For{}
	if n := l.openAs(c, kindFor); n != nil {
		target, iterable := n.pair()
		loop.Target, loop.Iterable = l.target(target), l.expr(iterable)
	}
	loop.Body, loop.Else = l.suite(body), l.bareClause(b, roleElse)
	loop.Range = extentOf(whole, *b)
	return loop
}

// aliased lowers `value as target`, where the target may be missing.
// The grammar hangs the `as` on the last operand of the value.
func (l *lowerer) aliased(n node) (value Expr, target node) {
	value = l.expr(n)
	target, l.alias = l.alias, nil
	return value, target
}

func (l *lowerer) with(c *clause, body block) Stmt {
	n := l.openAs(c, kindExpression)
	if n == nil {
		return nil
	}
	items := n.children()
	if only := items.peek(); len(only) == len(items) && only.kind() == kindTuple && len(only) > 1 {
		items = only.children()
	}
	outermost := &With{Range: c.Range}
	for with := outermost; ; l.statementDepth++ {
		context, target := l.aliased(items.next())
		if with.Context = context; target != nil {
			with.Target = l.target(target)
		}
		if len(items) == 0 {
			with.Body = l.suite(body)
			return outermost
		}
		inner := &With{Range: c.Range}
		with.Body, with = []Stmt{inner}, inner
	}
}

func (l *lowerer) try(b *block) Stmt {
	whole := *b
	try := &Try{Body: l.bareClause(b, roleTry)}
	for b.startsWith(roleExcept) {
		c, body := b.next()
		handler := l.handler(c)
		handler.Body = l.suite(body)
		try.Handlers = append(try.Handlers, handler)
	}
	try.Else = l.bareClause(b, roleElse)
	l.failed = l.failed || len(try.Handlers) == 0 && !b.startsWith(roleFinally)
	try.Finally = l.bareClause(b, roleFinally)
	try.Range = extentOf(whole, *b)
	return try
}

func (l *lowerer) handler(c *clause) (handler Handler) {
	if !c.hasShape() {
		return handler
	}
	n := l.openAs(c, kindExpression)
	if n == nil {
		return handler
	}
	class, target := n.pair()
	switch count := n.children().count(); {
	case count == 1:
		handler.Class, target = l.aliased(class)
	case count == 2 && target.kind() == kindAtom:
		// Python 3.14 reads `except A, b` as two classes; code from Python 2 is the more common.
		handler.Class = l.expr(class)
	default:
		return Handler{Class: l.expressionList(n)}
	}
	if target != nil {
		handler.Target = l.bindName(target)
	}
	return handler
}
