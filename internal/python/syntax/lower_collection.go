package syntax

func (l *lowerer) collection(n node, at Range) Expr {
	switch n.kind() {
	case kindTuple, kindTupleTarget:
		return l.sequence(n, Tuple, l.expr)
	case kindList:
		return l.sequence(n, List, l.expr)
	case kindSet:
		return l.braces(n, at)
	case kindDict:
		return l.mapping(n, at)
	case kindListComprehension:
		return l.comprehension(n, List)
	case kindSetComprehension:
		return l.comprehension(n, Set)
	case kindDictComprehension:
		return l.comprehension(n, Dict)
	case kindGenerator:
		return l.comprehension(n, Generator)
	}
	return l.fail()
}

// expressionList lowers an expression statement, which holds the items of a bare tuple itself.
func (l *lowerer) expressionList(n node) Expr {
	if only := n.first(); only.end() == n.end() {
		return l.expr(only)
	}
	return l.sequence(n, Tuple, l.expr)
}

func (l *lowerer) sequence(n node, kind Collection, lower func(node) Expr) Expr {
	at := l.extent(n)
	if first := n.first(); first != nil && first.start() == n.start() && l.tokens[n.start()].starred {
		at.Start = l.starBefore(n)
	}
	return &Sequence{at, kind, l.items(n.children(), lower)}
}

func (l *lowerer) items(nodes siblings, lower func(node) Expr) []Expr {
	items := make([]Expr, nodes.count())
	for i := range items {
		n := nodes.next()
		if items[i] = lower(n); l.tokens[n.start()].starred {
			items[i] = &Starred{Range{l.starBefore(n), l.extent(n).End}, items[i]}
		}
	}
	return items
}

// braces lowers what has the shape of a set.
func (l *lowerer) braces(n node, at Range) Expr {
	switch l.text[at.Start] {
	case '{':
		return l.sequence(n, Set, l.expr)
	case '`':
		return &Format{at, []Expr{&Formatted{at, l.sequence(n, Tuple, l.expr)}}}
	}
	return l.format(at, n.children())
}

func (l *lowerer) mapping(n node, at Range) Expr {
	entries := n.children()
	count := entries.count()
	both := make([]Expr, 2*count)
	mapping := &Mapping{at, both[:count:count], both[count:]}
	for i := range count {
		if entry := entries.next(); entry.kind() == kindPair {
			key, value := entry.pair()
			mapping.Keys[i], mapping.Values[i] = l.expr(key), l.expr(value)
		} else {
			mapping.Values[i] = l.expr(entry.first())
		}
	}
	return mapping
}

func (l *lowerer) comprehension(n node, kind Collection) Expr {
	result := &Comprehension{Range: l.extent(n), Kind: kind}
	parts := n.children()
	element := parts.next()
	for len(parts) > 0 {
		part := parts.next()
		if part.kind() != kindForClause {
			last := &result.Clauses[len(result.Clauses)-1]
			last.Tests = append(last.Tests, l.expr(part.first()))
			continue
		}
		operands := part.children()
		target := operands.next()
		var clause Clause
		if iterables := l.items(operands, l.expr); len(iterables) == 1 {
			clause.Iterable = iterables[0]
		} else { // Python 2's [x for x in 1, 2]
			clause.Iterable = &Sequence{Range{iterables[0].Extent().Start, l.extent(part).End}, Tuple, iterables}
		}
		if len(result.Clauses) == 0 { // the first iterable belongs to the enclosing scope
			l.enter(temporaryScope)
		}
		clause.Target = l.target(target)
		result.Clauses = append(result.Clauses, clause)
	}
	if kind == Dict {
		key, value := element.pair()
		result.Key, element = l.expr(key), value
	}
	result.Value = l.expr(element)
	l.exceeds(len(result.Clauses) > maxNesting)
	l.leave()
	return result
}
