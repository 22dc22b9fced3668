package syntax

// role is what a line does in the structure of blocks.
type role uint8

const (
	roleBad role = iota
	roleSimple
	roleDecorator
	roleTypeAlias
	roleDeferred
	// The rest are headers.
	roleIf
	roleElif
	roleElse
	roleWhile
	roleFor
	roleWith
	roleTry
	roleExcept
	roleFinally
	roleMatch
	roleCase
	roleDef
	roleClass
)

func (r role) isHeader() bool { return r >= roleIf }

// clause is a line with the block under it. Its Range covers both.
type clause struct {
	Range
	role role
	// tooLong says that the line is bad only for its length.
	tooLong bool
	// incomplete says that the line is half typed, and its shape completed. headEnd is where it ends.
	incomplete bool
	headEnd    int32
	// shape is the place of the line's shape in the shaper. It is empty for else, try and the like.
	shape Range
	// nodes are the statements of the shape, or nil if it does not parse.
	nodes siblings
	// size counts the clause and those of its block, which follow it in the outline.
	size int
	// lines is the block; that of an outermost def has no clauses yet.
	lines []line
}

func (c *clause) hasShape() bool { return c.shape.Start < c.shape.End }

// block is a run of clauses, each followed by those of its own block.
type block []clause

// next takes the first clause, and returns it with its block.
func (b *block) next() (*clause, block) {
	c := &(*b)[0]
	body := (*b)[1:c.size]
	*b = (*b)[c.size:]
	return c, body
}

func (b block) startsWith(r role) bool { return len(b) > 0 && b[0].role == r }

// outline holds the clauses of a module or of an outermost function.
type outline struct {
	shaper
	clauses block
	// skipBodies leaves out the blocks of defs.
	skipBodies bool
	// defers leaves out long assignments at the top level.
	defers bool
}

func (o *outline) shapeOf(c *clause) []byte   { return o.shapes[c.shape.Start:c.shape.End] }
func (o *outline) tokensOf(c *clause) []token { return o.tokens[c.shape.Start:c.shape.End] }

func (o *outline) addBlock(text string, lines []line, parent role) {
	var indent int32
	// A module starts at the margin, so a stray indent on its first line costs only that line.
	if isModule := o.skipBodies && parent == roleBad; !isModule && len(lines) > 0 {
		indent = lines[0].indent
	}
	for i := 0; i < len(lines); {
		end := i + 1
		for end < len(lines) && lines[end].indent > lines[i].indent {
			end++
		}
		if lines[i].indent == indent {
			o.addClause(text, lines[i], lines[i+1:end], parent)
		} else {
			o.clauses = append(o.clauses, clause{Range: Range{lines[i].Start, lines[end-1].End}, size: 1})
		}
		i = end
	}
}

func (o *outline) addClause(text string, head line, under []line, parent role) {
	c := clause{Range: head.Range, headEnd: head.End, size: 1, lines: under}
	if len(under) > 0 {
		c.End = under[len(under)-1].End
	}
	switch {
	case head.broken && len(under) > 0:
		// What lies under it may be the rest of the line, or its block.
	case o.defers && !head.broken && parent == roleBad && len(under) == 0 && isDeferrable(head.of(text)):
		c.role = roleDeferred
	default:
		o.shapeClause(&c, text[:head.End], head, parent)
	}
	index := len(o.clauses)
	o.clauses = append(o.clauses, c)
	if c.role.isHeader() && (c.role != roleDef || !o.skipBodies) {
		o.addBlock(text, c.lines, c.role)
		o.clauses[index].size = len(o.clauses) - index
	}
}

// shapeClause gives the clause its role and shape, unless it is bad.
func (o *outline) shapeClause(c *clause, text string, head line, parent role) {
	role, at := roleSimple, int(head.Start)
	if !head.inline {
		role, at = classify(text, at, parent)
	}
	start := len(o.shapes)
	end, ok := o.write(text, at, role)
	end = skipBlanks(text, end)
	if !ok || len(c.lines) > 0 && (!role.isHeader() || end < len(text)) {
		c.tooLong = o.tooLong()
		return
	}
	if end < len(text) {
		c.lines = []line{{Range: between(end, len(text)), inline: true}}
	}
	if role != roleTypeAlias {
		c.shape = between(start, len(o.shapes))
	}
	// The missing body of an outermost def is noted when that is parsed.
	lacksBlock := role.isHeader() && len(c.lines) == 0 && (role != roleDef || !o.skipBodies)
	if c.role = role; (head.broken || o.incomplete || lacksBlock) && !o.complete(c) {
		c.role, c.shape = roleBad, Range{}
	}
}

// classify finds a line's role, and the offset from which tree-sitter must parse it.
func classify(text string, at int, parent role) (_ role, from int) {
	if text[at] == '@' {
		return roleDecorator, at + 1
	}
	word := wordAt(text, at)
	if word == "async" {
		next := skipBlanks(text, at+len(word))
		if after := wordAt(text, next); after == "def" || after == "for" || after == "with" {
			word, at = after, next
		}
	}
	after := at + len(word)
	switch word {
	case "for":
		return roleFor, at
	case "def":
		return roleDef, at
	case "class":
		return roleClass, at
	case "if":
		return roleIf, after
	case "elif":
		return roleElif, after
	case "else":
		return roleElse, after
	case "while":
		return roleWhile, after
	case "with":
		return roleWith, after
	case "try":
		return roleTry, after
	case "except":
		return roleExcept, after
	case "finally":
		return roleFinally, after
	}
	switch {
	case word == "match" && text[len(text)-1] == ':':
		return roleMatch, after
	case word == "case" && parent == roleMatch:
		return roleCase, after
	case word == "type":
		if name := wordAt(text, skipBlanks(text, after)); name != "" && !isKeyword(name) {
			return roleTypeAlias, after
		}
	}
	return roleSimple, at
}
