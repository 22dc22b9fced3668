package syntax

import "strings"

// line is a logical line, from its first token to its last.
type line struct {
	Range
	indent int32
	// broken marks a line with an unclosed bracket or string, or a byte that Python has no use for.
	broken bool
	// inline marks the statements that follow a header's colon.
	inline bool
}

// splitter cuts a text into logical lines.
type splitter struct {
	text     string
	lines    []line
	comments []Range
	err      error

	indents []int32
	broken  int
	// rereadLimit is how much more text may be read again to recover from broken lines.
	rereadLimit int
	// oddQuotes says that a triple-quoted string ran to the end of the text.
	oddQuotes bool
	// seekUnclosed asks for the first string that swallows a definition to be taken as unclosed.
	seekUnclosed bool
}

func splitLines(text string) *splitter {
	if len(text) > maxFileBytes {
		return &splitter{err: errTooLarge}
	}
	s := &splitter{text: text}
	s.run()
	if s.oddQuotes {
		// A half-typed docstring pairs with the next one and so on, and only the last is left open.
		again := &splitter{text: text, seekUnclosed: true}
		if again.run(); !again.oddQuotes {
			return again
		}
	}
	return s
}

func (s *splitter) run() {
	s.lines = make([]line, 0, min(len(s.text)/80, 4096))
	s.rereadLimit = 8*len(s.text) + 1<<16
	for at := 0; at < len(s.text) && s.err == nil; {
		var indent int32
		indent, at = measureIndent(s.text, at)
		switch {
		case at == len(s.text) || s.text[at] == '\n':
			at++
		case s.text[at] == '#':
			at = s.skipComment(at)
		default:
			at = s.addLine(at, indent)
		}
	}
	if s.err == nil && s.broken > 100 && s.broken > len(s.lines)/4 {
		s.err = errJunk
	}
}

func measureIndent(text string, at int) (indent int32, end int) {
	for ; at < len(text); at++ {
		switch text[at] {
		case ' ':
			indent++
		case '\t':
			indent = indent&^7 + 8
		case '\f', '\r':
			indent = 0
		default:
			return indent, at
		}
	}
	return indent, at
}

func (s *splitter) skipComment(at int) int {
	end := endOfLine(s.text, at)
	s.comments = append(s.comments, between(at, end))
	return end
}

// addLine reads the logical line that starts at an offset, and returns where to go on.
func (s *splitter) addLine(start int, indent int32) int {
	end, firstBreak, ok := s.scanLine(start)
	if !ok {
		// What follows a broken line is read afresh; indentation tells what belonged to it.
		s.broken++
		if s.rereadLimit -= max(end-firstBreak, 0); s.rereadLimit < 0 && s.err == nil {
			s.err = errJunk
		}
		end = firstBreak
		for len(s.comments) > 0 && int(s.comments[len(s.comments)-1].Start) > end {
			s.comments = s.comments[:len(s.comments)-1]
		}
	}
	last := end
	if n := len(s.comments); n > 0 && int(s.comments[n-1].End) == end {
		last = int(s.comments[n-1].Start)
	}
	for last > start && (isSpace(s.text[last-1]) || ok && (s.text[last-1] == '\n' || s.text[last-1] == '\\')) {
		last--
	}
	if last > start {
		s.lines = append(s.lines, line{Range: between(start, last), indent: indent, broken: !ok})
		s.trackIndent(indent)
	}
	return end
}

func (s *splitter) trackIndent(indent int32) {
	for len(s.indents) > 0 && s.indents[len(s.indents)-1] >= indent {
		s.indents = s.indents[:len(s.indents)-1]
	}
	if s.indents = append(s.indents, indent); len(s.indents) > maxNesting {
		s.err = errTooDeep
	}
}

// plainBytes have no bearing on where a line ends.
var plainBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = wordBytes[c] || isSpace(byte(c)) || strings.IndexByte("!%&*+,-./:;<=>@^`|~", byte(c)) >= 0
	}
	return table
}()

// scanLine returns how far it read, and for a broken line its first line break outside a string.
func (s *splitter) scanLine(at int) (end, firstBreak int, ok bool) {
	text, depth := s.text, 0
	firstBreak = -1
	broken := func(readTo int) (int, int, bool) {
		if firstBreak < 0 {
			firstBreak = endOfLine(text, at)
		}
		return readTo, firstBreak, false
	}
	for {
		for at < len(text) && plainBytes[text[at]] {
			at++
		}
		if at == len(text) || text[at] == '\n' {
			if depth == 0 {
				return at, at, true
			}
			if at == len(text) || startsStatement(wordAt(text, skipSpaces(text, at+1))) {
				return broken(at)
			}
		}
		switch text[at] {
		case '\n':
			if firstBreak < 0 {
				firstBreak = at
			}
			at++
		case '(', '[', '{':
			if depth++; depth > maxNesting {
				s.err = errTooDeep
				return broken(at)
			}
			at++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return broken(at)
			}
			at++
		case '#':
			at = s.skipComment(at)
		case '"', '\'':
			end, closed := s.skipString(at)
			if !closed {
				return broken(end)
			}
			at = end
		case '\\':
			if byteAt(text, at+1) != '\n' || startsDefinition(text, at+2) {
				return broken(at)
			}
			at += 2
		default:
			return broken(at)
		}
	}
}

func startsDefinition(text string, lineStart int) bool {
	word := wordAt(text, skipSpaces(text, lineStart))
	return word == "def" || word == "class"
}

func (s *splitter) skipString(quoteAt int) (end int, closed bool) {
	literal := openString(s.text, quoteAt)
	end, closed = literal.scan(s.text, nil, 0)
	if len(literal.quote) == 1 {
		return end, closed
	}
	if !closed && end == len(s.text) {
		s.oddQuotes = true
	}
	if closed && s.seekUnclosed && endsAtDocstring(s.text[literal.content:end-len(literal.quote)]) {
		s.seekUnclosed = false
		return end, false
	}
	return end, closed
}

// endsAtDocstring says whether a string's content ends as the header of a definition does,
// so that its closing quotes are likely to open a docstring.
func endsAtDocstring(content string) bool {
	if !strings.HasSuffix(strings.TrimRight(content, "ru \t\n"), ":") {
		return false
	}
	for text := range strings.Lines(content) {
		if startsDefinition(text, 0) || strings.Contains(text, "async def ") {
			return true
		}
	}
	return false
}
