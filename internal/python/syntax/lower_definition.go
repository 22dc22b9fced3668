package syntax

// definition lowers a def or a class, whose Range starts after its decorators.
func (l *lowerer) definition(b *block) Stmt {
	var decorators []Expr
	for b.startsWith(roleDecorator) {
		c, _ := b.next()
		decorators = append(decorators, l.header(c))
	}
	switch {
	case b.startsWith(roleDef):
		c, body := b.next()
		if n := l.openAs(c, kindDef); n != nil {
			def := l.functionDef(c, n.children(), body)
			def.Decorators = decorators
			return def
		}
	case b.startsWith(roleClass):
		c, body := b.next()
		if n := l.openAs(c, kindClass); n != nil {
			def := l.classDef(c, n.children(), body)
			def.Decorators = decorators
			return def
		}
	}
	return l.fail()
}

func (l *lowerer) classDef(c *clause, parts siblings, body block) *ClassDef {
	def := &ClassDef{Range: c.Range, Target: l.bindName(parts.next())}
	if bases := parts.take(kindArguments); bases != nil {
		def.Bases = l.arguments(bases)
	}
	outer := l.class
	l.class = def
	l.enter(classScope)
	def.Body = l.suite(body)
	l.leave()
	l.class = outer
	return def
}

func (l *lowerer) functionDef(c *clause, parts siblings, body block) *FunctionDef {
	target := l.bindName(parts.next())
	f := &Function{Range: c.Range, Name: target.ID, Class: l.class, BodyRange: Range{c.End, c.End}}
	f.Params = l.parameters(parts.next())
	if returns := parts.take(kindAnnotation); returns != nil {
		f.Returns = l.expr(returns)
	}
	if len(c.lines) > 0 {
		f.BodyRange.Start = c.lines[0].Start
	}
	if l.module != nil {
		f.unparsed = &unparsedBody{text: l.text, lines: c.lines}
		l.module.Functions = append(l.module.Functions, f)
	} else {
		l.class = nil
		l.enterFunction(f)
		f.code = l.leaveFrame(l.suite(body))
		l.class = f.Class
	}
	return &FunctionDef{Range: c.Range, Target: target, Function: f}
}

func (l *lowerer) lambda(n node) Expr {
	if l.exceeds(l.scope.frame.depth >= maxNesting) {
		return l.fail()
	}
	parts := n.children()
	f := &Function{Range: l.extent(n), Params: l.parameters(parts.take(kindParameters))}
	f.BodyRange = l.extent(parts.peek())
	l.enterFunction(f)
	f.code = l.leaveFrame([]Stmt{&Return{f.BodyRange, l.expr(parts.peek())}})
	return &Lambda{f.Range, f}
}

func (l *lowerer) parameters(n node) []Param {
	if len(n) <= 1 {
		return nil
	}
	params := make([]Param, 0, n.children().count())
	plain := Positional
	for items := n.children(); len(items) > 0; {
		switch item := items.next(); item.kind() {
		case kindKeywordSeparator:
			plain = KeywordOnly
		case kindPositionalSeparator:
			for i := range params {
				params[i].Kind = PositionalOnly
			}
		default:
			param := l.parameter(item, plain)
			if param.Kind == StarArgs {
				plain = KeywordOnly
			}
			params = append(params, param)
		}
	}
	return params
}

func (l *lowerer) parameter(n node, plain ParamKind) Param {
	param := Param{Range: l.extent(n), Kind: plain}
	if l.tokens[n.start()].starred {
		param.Kind, param.Start = StarArgs, l.starBefore(n)
	}
	if n.kind() == kindParameter {
		parts := n.children()
		n = parts.next()
		if annotation := parts.take(kindAnnotation); annotation != nil {
			param.Annotation = l.expr(annotation)
		}
		if len(parts) > 0 {
			param.Default = l.expr(parts.next())
		}
	}
	switch n.kind() {
	case kindDoubleStar:
		param.Kind, param.Name = StarKeywords, l.identifier(n.first())
	case kindTupleTarget:
		// Python 2 unpacks such a parameter. It has no name, and its parts are not bound.
	default:
		param.Name = l.identifier(n)
	}
	return param
}
