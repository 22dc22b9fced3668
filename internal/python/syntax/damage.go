package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// Damage is code that does not parse.
type Damage struct {
	Range
	// At is the start of the line at fault.
	At int32
	// Completed says that the code was kept, with an unknown for what it lacks. Any other is left out.
	Completed bool
	// BeyondLimits says that the code may be valid, but is too long or too deeply nested for this parser.
	BeyondLimits bool
}

// Damage lists what does not parse, in source order. It covers a Function or a Deferred only once its Code has been asked for.
func (m *Module) Damage() []Damage {
	damage := slices.Clone(m.badStatements)
	for _, f := range m.Functions {
		if lost := f.unparsed.damage.Load(); lost != nil {
			damage = append(damage, *lost...)
		}
	}
	for _, d := range m.deferred {
		if lost := d.damage.Load(); lost != nil {
			damage = append(damage, *lost...)
		}
	}
	slices.SortFunc(damage, func(a, b Damage) int { return cmp.Compare(a.Start, b.Start) })
	return damage
}

// lossOf is the damage of a part that was lowered on its own, and is left out as a whole.
func (l *lowerer) lossOf(part Range, err error) *[]Damage {
	lost := Damage{Range: part, At: part.Start, BeyondLimits: err != nil || l.isBeyondLimits()}
	if len(l.damage) > 0 {
		lost.At = l.damage[0].At
	}
	return &[]Damage{lost}
}

func (l *lowerer) isBeyondLimits() bool {
	return slices.ContainsFunc(l.damage, func(d Damage) bool { return d.BeyondLimits })
}

// noteCompleted adds the damage of the lines that were completed and then kept.
func (l *lowerer) noteCompleted(clauses block) {
	lost := l.damage
	for i := range clauses {
		c := &clauses[i]
		for len(lost) > 0 && lost[0].End <= c.Start {
			lost = lost[1:]
		}
		if c.incomplete && (len(lost) == 0 || c.Start < lost[0].Start) {
			l.damage = append(l.damage, Damage{Range: Range{c.Start, c.headEnd}, At: c.Start, Completed: true})
		}
	}
}

// faultIn finds the line at fault among the clauses of one statement.
func faultIn(statement block) int32 {
	for rest := statement; len(rest) > 0; {
		if c, _ := rest.next(); c.nodes == nil && c.hasShape() {
			return c.Start
		}
	}
	return statement[0].Start
}

// lostStatement gives what stands for a statement that is left out.
func (l *lowerer) lostStatement(at Range) []Stmt {
	bad := &BadStmt{Range: at}
	first := wordAt(l.text, int(at.Start))
	if l.beyondLimits || first == "def" || first == "class" || l.text[at.Start] == '@' {
		return []Stmt{bad}
	}
	words := l.wordsOf(bad)
	l.losesYield = l.losesYield || words["yield"]
	if !words["return"] || l.module != nil {
		return []Stmt{bad}
	}
	var exit Stmt = &Return{at, &BadExpr{at}}
	if first != "return" {
		exit = &If{Range: at, Test: &BadExpr{at}, Then: []Stmt{exit}}
	}
	return []Stmt{bad, exit}
}

// wordsOf fills in the variables that a bad statement names, and returns all its words.
func (l *lowerer) wordsOf(bad *BadStmt) map[string]bool {
	text, words := l.text[:bad.End], map[string]bool{}
	for at, depth := int(bad.Start), 0; at < len(text); at = skipBlanks(text, at) {
		switch c, word := text[at], wordAt(text, at); {
		case isQuote(c):
			end, _ := openString(text, at).scan(text, nil, 0)
			at = max(end, at+1)
		case word == "":
			depth += strings.Count("([{", string(c)) - strings.Count(")]}", string(c))
			at++
		case isKeyword(word) || isDigit(c) || isQuote(byteAt(text, at+len(word))) || at > 0 && text[at-1] == '.':
			words[word], at = true, at+len(word)
		default:
			name := between(at, at+len(word))
			if target := l.targetAt(text, name); depth == 0 && target != nil {
				bad.Targets = append(bad.Targets, target)
			} else if !words[word] {
				words[word], bad.Reads = true, append(bad.Reads, l.read(name, word))
			}
			at += len(word)
		}
	}
	return words
}

// targetAt returns the variable or attribute that starts with a name, if the text assigns to it.
func (l *lowerer) targetAt(text string, name Range) Expr {
	end := int(name.End)
	for byteAt(text, end) == '.' && wordAt(text, end+1) != "" {
		end += 1 + len(wordAt(text, end+1))
	}
	// Further targets may follow, and then the sign of a plain or an augmented assignment.
	sign := end
	for c := byteAt(text, sign); wordBytes[c] || strings.IndexByte(" ,.", c) >= 0; c = byteAt(text, sign) {
		sign++
	}
	if rest := strings.TrimLeft(text[sign:], "+-*/%@&|^"); !strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "==") {
		return nil
	}
	if end == int(name.End) {
		return l.bind(name, name.of(text))
	}
	var target Expr = l.read(name, name.of(text))
	for at := int(name.End); at < end; {
		attribute := wordAt(text, at+1)
		at += 1 + len(attribute)
		target = &Attribute{Range{name.Start, int32(at)}, target, attribute}
	}
	return target
}
