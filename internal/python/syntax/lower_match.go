package syntax

import "slices"

// subjectName is no identifier, so no variable of the program has it.
const subjectName = "<subject>"

// matcher turns the patterns of one match statement into tests and assignments.
type matcher struct {
	*lowerer
	subjectScope *scope
	captures     []Stmt
}

func (l *lowerer) match(body []Stmt, c *clause, cases block) []Stmt {
	m := &matcher{lowerer: l, subjectScope: &scope{kind: temporaryScope, frame: l.scope.frame}}
	m.subjectScope.bind(subjectName)
	value := l.header(c)
	at := value.Extent()
	body = append(body, &Assign{Range: at, Targets: []Expr{m.subject(at)}, Value: value})
	l.failed = l.failed || len(cases) == 0

	for tail := &body; len(cases) > 0 && !l.failed; l.statementDepth++ {
		arm, suite := cases.next()
		n := l.openAs(arm, kindExpression)
		if n == nil || arm.role != roleCase {
			l.failed = true
			break
		}
		patterns, guard := n.pair()
		link := &If{Range: Range{arm.Start, c.End}, Test: m.caseTest(patterns)}
		if guard != nil {
			// The guard reads the captures.
			*tail, m.captures = append(*tail, m.captures...), nil
			link.Test = m.guarded(link.Test, guard)
		}
		link.Then, m.captures = slices.Concat(m.captures, l.suite(suite)), nil
		if link.Test == nil {
			*tail = append(*tail, link.Then...)
			break
		}
		*tail, tail = append(*tail, link), &link.Else
	}
	return body
}

func (m *matcher) subject(at Range) *Name { return m.nameIn(m.subjectScope, at, subjectName) }

func (m *matcher) guarded(test Expr, list node) Expr {
	if list.kind() != kindList || list.children().count() != 1 {
		return m.fail()
	}
	guard := m.expr(list.first())
	if test == nil {
		return guard
	}
	return &Logical{Range{test.Extent().Start, guard.Extent().End}, "and", test, guard}
}

// caseTest takes the list that the shape puts around a case's pattern.
func (m *matcher) caseTest(list node) Expr {
	if list.kind() != kindList || len(list) == 1 || m.exceeds(len(list) > maxExpressionDepth) {
		return m.fail()
	}
	if only := list.first(); m.shape[only.end()] == ']' {
		return m.test(only)
	}
	return m.opaque(list)
}

// test returns nil for a pattern that always matches.
func (m *matcher) test(n node) Expr {
	at := m.extent(n)
	switch n.kind() {
	case kindWrapper:
		return m.test(n.first())
	case kindAs:
		pattern, alias := n.pair()
		m.capture(alias.first(), m.subject(at))
		return m.test(pattern)
	case kindBinary:
		first, second := n.pair()
		if m.shape[first.end()] != '|' {
			break
		}
		if left, right := m.test(first), m.test(second); left != nil && right != nil {
			return &Logical{at, "or", left, right}
		}
		return nil
	case kindAtom, kindAttribute, kindUnary:
		op := Operator("==")
		switch text := at.of(m.text); {
		case isSingleton(text):
			op = "is"
		case m.isCapture(n):
			m.capture(n, m.subject(at))
			return nil
		}
		return &Compare{at, []Operator{op}, []Expr{m.subject(at), m.expr(n)}}
	}
	return m.opaque(n)
}

// opaque binds the names in a pattern that takes its subject apart.
func (m *matcher) opaque(n node) Expr {
	unknown := &BadExpr{m.extent(n)}
	for i := 0; i < len(n); i++ {
		switch part := siblings(n[i:]).peek(); part.kind() {
		case kindAttribute:
			i += len(part) - 1
		case kindCall, kindKeyword:
			i += len(part.first())
		case kindAtom:
			if m.isCapture(part) {
				m.capture(part, unknown)
			}
		}
	}
	return unknown
}

func isSingleton(text string) bool { return text == "None" || text == "True" || text == "False" }

func (m *matcher) isCapture(n node) bool {
	text := m.extent(n).of(m.text)
	return n.kind() == kindAtom && !startsNumber(text, 0) && !isQuote(text[len(text)-1]) && !isSingleton(text)
}

func (m *matcher) capture(n node, value Expr) {
	if m.identifier(n) != "_" {
		m.captures = append(m.captures, &Assign{Range: m.extent(n), Targets: []Expr{m.bindName(n)}, Value: value})
	}
}
