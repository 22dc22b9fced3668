package syntax

import "strings"

// stringLiteral is the opening of a string.
type stringLiteral struct {
	quote string
	// content is the offset that follows the opening quotes.
	content int
	raw     bool
	// format is set for f-strings and t-strings.
	format bool
	// opaque is set for bytes and t-strings, whose value is no str.
	opaque bool
}

// piece is a run of literal text in a string, or the expression of an interpolation.
type piece struct {
	Range
	literal   stringLiteral
	field     bool
	formatted bool
}

func isStringPrefix(word string) bool {
	if len(word) > 2 {
		return false
	}
	switch strings.ToLower(word) {
	case "", "r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt", "ur":
		return true
	}
	return false
}

// stringAt returns the offset of the quote if a string, with or without a prefix, starts at an offset.
func stringAt(text string, at int) (quoteAt int, ok bool) {
	for quoteAt = at; quoteAt <= at+2 && quoteAt < len(text); quoteAt++ {
		if isQuote(text[quoteAt]) {
			return quoteAt, isStringPrefix(text[at:quoteAt])
		}
	}
	return 0, false
}

func openString(text string, quoteAt int) stringLiteral {
	literal := stringLiteral{content: quoteAt + 1}
	if c := text[quoteAt]; byteAt(text, quoteAt+1) == c && byteAt(text, quoteAt+2) == c {
		literal.content += 2
	}
	literal.quote = text[quoteAt:literal.content]
	start := quoteAt
	for start > 0 && wordBytes[text[start-1]] {
		start--
	}
	if prefix := text[start:quoteAt]; prefix != "" && isStringPrefix(prefix) {
		literal.raw = strings.ContainsAny(prefix, "rR")
		literal.format = strings.ContainsAny(prefix, "fFtT")
		literal.opaque = strings.ContainsAny(prefix, "bBtT")
	}
	return literal
}

// scanStrings reads adjacent strings, which Python joins, and appends their pieces.
func scanStrings(text string, at int, pieces *[]piece) (end int, closed bool) {
	for {
		quoteAt, ok := stringAt(text, at)
		if !ok {
			return end, true
		}
		if end, closed = openString(text, quoteAt).scan(text, pieces, 0); !closed {
			return end, false
		}
		at = skipBlanks(text, end)
	}
}

// scan finds the end of the string, or how far it read in vain. Pieces may be nil.
func (s stringLiteral) scan(text string, pieces *[]piece, depth int) (end int, closed bool) {
	start, at := s.content, s.content
	if len(s.quote) == 3 && !s.format {
		at = skipToTripleQuote(text, at, s.quote)
	}
	for at < len(text) {
		switch c := text[at]; {
		case c == s.quote[0] && strings.HasPrefix(text[at:], s.quote):
			addPiece(pieces, piece{Range: between(start, at), literal: s})
			return at + len(s.quote), true
		case c == '\\':
			at = s.skipEscape(text, at)
		case c == '\n' && len(s.quote) == 1:
			return at, false
		case c == '{' && s.format:
			if byteAt(text, at+1) == '{' {
				at += 2
				continue
			}
			addPiece(pieces, piece{Range: between(start, at), literal: s})
			if at, closed = s.scanField(text, at+1, pieces, depth+1); !closed {
				return at, false
			}
			start = at
		default:
			at++
		}
	}
	return len(text), false
}

func addPiece(pieces *[]piece, p piece) {
	if pieces != nil {
		*pieces = append(*pieces, p)
	}
}

// skipToTripleQuote is the fast way through docstrings, which are a fifth of all bytes.
func skipToTripleQuote(text string, at int, quote string) int {
	length := strings.Index(text[at:], quote)
	if length < 0 {
		return len(text)
	}
	for length > 0 && text[at+length-1] == '\\' {
		length--
	}
	return at + length
}

func (s stringLiteral) skipEscape(text string, at int) int {
	switch next := byteAt(text, at+1); {
	case !s.format:
	case next == '{':
		return at + 1
	case next == 'N' && !s.raw && byteAt(text, at+2) == '{':
		return at + 3
	}
	return at + 2
}

// scanField reads an interpolation, from after its opening brace.
func (s stringLiteral) scanField(text string, start int, pieces *[]piece, depth int) (end int, closed bool) {
	if depth > maxNesting {
		return start, false
	}
	at, closed := skipFieldExpression(text, start, depth)
	if !closed {
		return at, false
	}
	plain := text[at] == '}' || strings.HasPrefix(text[at:], "!s}")
	addPiece(pieces, piece{Range: between(start, at), literal: s, field: true, formatted: !plain})
	for at < len(text) && !strings.HasPrefix(text[at:], s.quote) {
		switch text[at] {
		case '}':
			return at + 1, true
		case '{':
			if at, closed = s.scanField(text, at+1, nil, depth+1); !closed {
				return at, false
			}
		default:
			at++
		}
	}
	return at, false
}

// skipFieldExpression finds the =, conversion, format spec or brace that ends an interpolated expression.
func skipFieldExpression(text string, at, depth int) (end int, closed bool) {
	for brackets := 0; at < len(text) && brackets >= 0; {
		c := text[at]
		switch {
		case isQuote(c):
			if at, closed = openString(text, at).scan(text, nil, depth); !closed {
				return at, false
			}
			continue
		case c == '#':
			at = endOfLine(text, at)
			continue
		case byteAt(text, at+1) == '=' && strings.IndexByte("=!<>", c) >= 0:
			at++
		case brackets == 0 && strings.IndexByte("}:!=", c) >= 0:
			return at, true
		case c == '(' || c == '[' || c == '{':
			brackets++
		case c == ')' || c == ']' || c == '}':
			brackets--
		}
		at++
	}
	return at, false
}
