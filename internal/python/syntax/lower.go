package syntax

import "sync"

// lowerer builds the tree of a module or of an outermost function.
type lowerer struct {
	scopes
	text string
	// module is nil within a function.
	module  *Module
	defers  bool
	class   *ClassDef
	outline *outline
	damage  []Damage
	// losesYield says that a statement which is left out makes its function a generator.
	losesYield bool

	// shape and tokens are those of the line that is being lowered.
	shape  []byte
	tokens []token
	// alias is the target of an `as` that its statement has yet to take.
	alias node
	// failed says that the current statement is not Python, though the grammar took it.
	failed bool
	// beyondLimits says that it failed for one of our limits.
	beyondLimits bool

	statementDepth, expressionDepth int
}

var spareOutlines = sync.Pool{New: func() any { return new(outline) }}

func (l *lowerer) lowerLines(lines []line) ([]Stmt, error) {
	o := spareOutlines.Get().(*outline)
	defer func() {
		clear(o.clauses)
		o.shapes, o.tokens, o.clauses = o.shapes[:0], o.tokens[:0], o.clauses[:0]
		spareOutlines.Put(o)
	}()
	o.skipBodies, o.defers = l.module != nil, l.defers
	o.addBlock(l.text, lines, roleBad)
	if err := knownShapes.parse(o); err != nil {
		return nil, err
	}
	if o.completeFailed() {
		if err := knownShapes.parse(o); err != nil {
			return nil, err
		}
	}
	l.outline = o
	body := l.block(o.clauses)
	l.noteCompleted(o.clauses)
	return body, nil
}

// block lowers statements, and puts a BadStmt for each that fails.
func (l *lowerer) block(b block) []Stmt {
	if len(b) == 0 {
		return nil
	}
	count := 0
	for rest := b; len(rest) > 0; rest.next() {
		count++
	}
	body := make([]Stmt, 0, count)
	outerFailed, outerBeyondLimits, depth := l.failed || l.alias != nil, l.beyondLimits, l.statementDepth+1
	for len(b) > 0 {
		l.failed, l.beyondLimits, l.alias, l.statementDepth = false, false, nil, depth
		l.exceeds(depth > maxStatementDepth || b[0].tooLong)
		before, sound, damage := b, len(body), len(l.damage)
		var functions []*Function
		if l.module != nil {
			functions = l.module.Functions
		}
		if body = l.statement(body, &b); l.failed || l.alias != nil {
			at := extentOf(before, b)
			body = append(body[:sound], l.lostStatement(at)...)
			l.damage = append(l.damage[:damage], Damage{Range: at, At: faultIn(before[:len(before)-len(b)]), BeyondLimits: l.beyondLimits})
			if l.module != nil {
				l.module.Functions = functions
			}
		}
	}
	l.failed, l.beyondLimits, l.alias, l.statementDepth = outerFailed, outerBeyondLimits, nil, depth-1
	return body
}

// extentOf covers the clauses that were taken from a block to leave the rest.
func extentOf(b, rest block) Range {
	return Range{b[0].Start, b[len(b)-len(rest)-1].End}
}

// suite lowers the block of a header.
func (l *lowerer) suite(b block) []Stmt {
	if l.exceeds(l.statementDepth > maxStatementDepth) {
		return nil
	}
	return l.block(b)
}

// open turns to a clause's line, and returns its statements.
func (l *lowerer) open(c *clause) siblings {
	l.shape, l.tokens = l.outline.shapeOf(c), l.outline.tokensOf(c)
	l.failed = l.failed || c.nodes == nil
	return c.nodes
}

// openAs turns to a line that must be one statement of the given kind. If it is not, the result is nil.
func (l *lowerer) openAs(c *clause, k kind) node {
	statements := l.open(c)
	n := statements.take(k)
	if n == nil || len(statements) > 0 {
		l.failed = true
		return nil
	}
	return n
}

// exceeds fails the current statement if it is over a limit.
func (l *lowerer) exceeds(over bool) bool {
	if over {
		l.failed, l.beyondLimits = true, true
	}
	return over
}

func (l *lowerer) fail() Expr {
	l.failed = true
	return &BadExpr{}
}

func (l *lowerer) extent(n node) Range {
	return Range{l.tokens[n.start()].Start, l.tokens[n.end()-1].End}
}

// identifier returns the name that an atom stands for.
func (l *lowerer) identifier(n node) string {
	if n.kind() != kindAtom || n.end()-n.start() != 1 || l.tokens[n.start()].missing {
		l.failed = true
		return ""
	}
	id := l.extent(n).of(l.text)
	if !wordBytes[id[0]] || isDigit(id[0]) || isQuote(id[len(id)-1]) {
		l.failed = true
	}
	return id
}

func (l *lowerer) bindName(n node) *Name { return l.bind(l.extent(n), l.identifier(n)) }
