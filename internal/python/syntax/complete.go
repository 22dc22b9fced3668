package syntax

import "strings"

// A line that is being typed mostly lacks no more than an operand, closing brackets or a colon.
// Its shape is completed with those, and the missing operand is unknown: `y = f(a +` reads as `y = f(a + ?)`.

// completeFailed gives each clause that did not parse a completed shape. It reports whether there is one to parse.
func (o *outline) completeFailed() (some bool) {
	for i := range o.clauses {
		if c := &o.clauses[i]; c.nodes == nil && c.hasShape() && !c.incomplete && o.complete(c) {
			some = true
		}
	}
	return some
}

// complete writes the clause's shape anew, with what it lacks. It fails at a bracket that closes no other.
func (o *outline) complete(c *clause) bool {
	const openers, closers = "([{", ")]}"
	shape, tokens := o.shapeOf(c), o.tokensOf(c)
	// The colon that some headers keep comes after all that is added.
	end := len(shape)
	if c.role == roleFor || c.role == roleDef || c.role == roleClass {
		end--
	}
	o.start = len(o.shapes)
	var expected []byte
	add := func(b byte, t token) {
		if strings.IndexByte(closers+",:", b) >= 0 && o.lacksOperand(c.role, expected) {
			o.putMissing(atom)
		}
		o.shapes, o.tokens = append(o.shapes, b), append(o.tokens, t)
	}
	for i, b := range shape[:end] {
		add(b, tokens[i])
		if kind := strings.IndexByte(openers, b); kind >= 0 {
			expected = append(expected, closers[kind])
		} else if strings.IndexByte(closers, b) >= 0 {
			if len(expected) == 0 || expected[len(expected)-1] != b {
				return false
			}
			expected = expected[:len(expected)-1]
		}
	}
	if o.lacksOperand(c.role, expected) {
		o.putMissing(atom)
	}
	for i := range expected {
		o.putMissing(expected[len(expected)-1-i])
	}
	o.shapes, o.tokens = append(o.shapes, shape[end:]...), append(o.tokens, tokens[end:]...)
	c.shape, c.incomplete = between(o.start, len(o.shapes)), true
	return true
}

// lacksOperand reports whether the shape so far ends in an operator, within the brackets that are open.
func (s *shaper) lacksOperand(r role, open []byte) bool {
	shape := s.shapes[s.start:]
	switch last := s.last(); last {
	case ':':
		return len(open) == 0 || open[len(open)-1] != ']'
	case '.':
		return len(shape) < 2 || shape[len(shape)-2] != '.'
	case '*', '/':
		return r != roleDef
	case ' ':
		// It follows a keyword.
		return !strings.HasSuffix(string(shape), "lambda ") && !strings.HasSuffix(string(shape), "yield ")
	default:
		return strings.IndexByte("=+-%&|^<>~@", last) >= 0
	}
}

// putMissing adds to a shape what the text does not have.
func (s *shaper) putMissing(c byte) {
	end := s.tokens[len(s.tokens)-1].End
	s.shapes, s.tokens = append(s.shapes, c), append(s.tokens, token{Range: Range{end, end}, missing: true})
}
