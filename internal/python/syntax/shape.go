package syntax

import "strings"

// A line's shape is the Python that tree-sitter sees for it. Every name, number
// and string is an x and there is no needless space, so that most lines share
// their shape with many others. The shape also steers around the grammar's faults:
//
//	*a          a           the grammar misreads [*a.b()] and rejects `return a, *[b]`; the token is marked
//	a: T[U]     x:+x[x]     annotations have a second, poorer grammar, which a sign rules out
//	a ^ b & c   x&x^x       the grammar swaps the precedence of the two
//	f"{a}{b}"   {(x),(x)}   and t-strings, and `a` too
//	case p if g [p],[g]     a pattern is read as the expression that it looks like
//	await a     x           async, type parameters and Python 2's print and exec are dropped too
const atom = 'x'

// token is the source text behind one byte of a shape. It is empty for a byte that the shape adds.
type token struct {
	Range
	starred bool
	// missing marks what completes a half-typed line.
	missing bool
}

// shaper writes the shapes of lines one after the other.
type shaper struct {
	shapes []byte
	tokens []token
	pieces []piece

	// The rest describes the line that is being written.
	text        string
	role        role
	start       int
	depth       int
	lambdas     []int // the depths of the lambdas whose colon is to come
	starred     bool
	inBackticks bool
	failed      bool
	// incomplete says that the line lacks its colon, or the end of a string.
	incomplete bool
}

// write shapes text[at:]. For a header it stops at the colon, and returns the offset after it.
func (s *shaper) write(text string, at int, role role) (end int, ok bool) {
	*s = shaper{shapes: s.shapes, tokens: s.tokens, pieces: s.pieces[:0], lambdas: s.lambdas[:0], text: text, role: role, start: len(s.shapes)}
	if role == roleCase {
		s.put('[', at, at)
	}
	end = s.writeTokens(at)
	if !role.isHeader() {
		return end, !s.failed
	}
	after := min(end+1, len(text))
	s.incomplete = s.incomplete || end == len(text)
	switch role {
	case roleFor, roleDef, roleClass:
		s.put(':', end, after)
	case roleCase:
		s.put(']', end, end)
	}
	return after, !s.failed
}

func (s *shaper) put(c byte, start, end int) {
	s.shapes = append(s.shapes, c)
	s.tokens = append(s.tokens, token{Range: between(start, end), starred: s.starred})
	s.starred = false
}

func (s *shaper) tooLong() bool { return len(s.shapes)-s.start > maxShapeBytes }

func (s *shaper) last() byte {
	if len(s.shapes) == s.start {
		return 0
	}
	return s.shapes[len(s.shapes)-1]
}

func (s *shaper) afterOperand() bool {
	c := s.last()
	return c == atom || c == ')' || c == ']' || c == '}' || c == '.'
}

func (s *shaper) putAtom(start, end int) int {
	s.failed = s.failed || s.last() == atom
	s.put(atom, start, end)
	return end
}

func (s *shaper) writeTokens(at int) int {
	for !s.failed {
		if at = skipBlanks(s.text, at); at == len(s.text) {
			break
		}
		switch c := s.text[at]; {
		case s.tooLong():
			s.failed = true
		case startsNumber(s.text, at):
			at = s.putAtom(at, skipNumber(s.text, at))
		case wordBytes[c]:
			at = s.writeWord(at)
		case isQuote(c):
			at = s.writeStrings(at)
		case c == ':' && s.depth == 0 && s.role.isHeader() && len(s.lambdas) == 0 && byteAt(s.text, at+1) != '=':
			return at
		default:
			at = s.writePunctuation(at)
		}
	}
	return at
}

func (s *shaper) writeWord(at int) int {
	word := wordAt(s.text, at)
	end := at + len(word)
	switch {
	case isQuote(byteAt(s.text, end)) && isStringPrefix(word):
		return s.writeStrings(at)
	case s.isDropped(word, end):
		return end
	case !isKeyword(word):
		return s.putAtom(at, end)
	case word == "if" && s.role == roleCase && s.depth == 0:
		s.put(']', at, at)
		s.put(',', at, at)
		s.put('[', end, end)
		s.role = roleIf
		return end
	case word == "lambda":
		s.lambdas = append(s.lambdas, s.depth)
	}
	if s.last() == atom {
		s.put(' ', at, at)
	}
	for i := range len(word) {
		s.put(word[i], at, end)
	}
	s.put(' ', end, end)
	return end
}

// isDropped tells a keyword that the tree leaves out from a name that is spelled the same.
func (s *shaper) isDropped(word string, end int) bool {
	if word != "async" && word != "await" && word != "print" && word != "exec" || s.last() == '.' {
		return false
	}
	at := skipBlanks(s.text, end)
	next, c := wordAt(s.text, at), byteAt(s.text, at)
	switch {
	case word == "async":
		return next == "for" || next == "def"
	case next != "":
		return !isKeyword(next) || next == "not" && s.last() == 0
	case c == '(':
		return word == "await" && s.role != roleDef
	}
	return isQuote(c) || c == '`' || c == '{' || c == '[' && at > end
}

func (s *shaper) writeStrings(at int) int {
	outer := len(s.pieces)
	end, closed := scanStrings(s.text, at, &s.pieces)
	if !closed {
		s.putAtom(at, len(s.text))
		s.tokens[len(s.tokens)-1].missing, s.incomplete, s.pieces = true, true, s.pieces[:outer]
		return len(s.text)
	}
	text, fields := s.text, 0
	for _, p := range s.pieces[outer:] {
		if !p.field {
			continue
		}
		if fields++; fields == 1 {
			s.put('{', at, end)
		} else {
			s.put(',', at, at)
		}
		s.put('(', int(p.Start), int(p.Start))
		s.text = text[:p.End]
		s.depth += 2
		s.writeTokens(int(p.Start))
		s.depth -= 2
		s.put(')', int(p.End), int(p.End))
	}
	s.text, s.pieces = text, s.pieces[:outer]
	if fields == 0 {
		return s.putAtom(at, end)
	}
	s.put('}', at, end)
	return end
}

func (s *shaper) writePunctuation(at int) int {
	c, next := s.text[at], byteAt(s.text, at+1)
	switch c {
	case '(', '[', '{':
		if c == '[' && s.atTypeParameters() {
			end, closed := skipTypeParameters(s.text, at)
			s.failed = !closed
			return end
		}
		s.depth++
	case ')', ']', '}':
		s.depth--
	case '`':
		c = '{'
		if s.inBackticks = !s.inBackticks; !s.inBackticks {
			c = '}'
		}
	case '^':
		c = '&'
	case '&':
		c = '^'
	case '*':
		if next == '*' {
			s.put(c, at, at+1)
			at++
		} else if s.isUnpacking(at) {
			s.starred = true
			return at + 1
		}
	}
	s.put(c, at, at+1)
	if c == ':' && next != '=' && s.colonStartsAnnotation() || c == '>' && s.role == roleDef && s.depth == 0 {
		s.put('+', at+1, at+1)
	}
	return at + 1
}

func (s *shaper) isUnpacking(starAt int) bool {
	next := byteAt(s.text, skipBlanks(s.text, starAt+1))
	return !s.afterOperand() && next != 0 && strings.IndexByte(",;:)=*", next) < 0
}

func (s *shaper) colonStartsAnnotation() bool {
	if n := len(s.lambdas); n > 0 && s.lambdas[n-1] == s.depth {
		s.lambdas = s.lambdas[:n-1]
		return false
	}
	return s.role == roleSimple && s.depth == 0 || s.role == roleDef && s.depth == 1
}

func (s *shaper) atTypeParameters() bool {
	shape := s.shapes[s.start:]
	return string(shape) == "def x" || string(shape) == "class x"
}

func skipTypeParameters(text string, at int) (end int, closed bool) {
	for depth := 0; at < len(text); at = skipBlanks(text, at) {
		switch c := text[at]; {
		case isQuote(c):
			if at, closed = openString(text, at).scan(text, nil, 0); !closed {
				return at, false
			}
			continue
		case c == '[':
			depth++
		case c == ']':
			if depth--; depth == 0 {
				return at + 1, true
			}
		}
		at++
	}
	return at, false
}
