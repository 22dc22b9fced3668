package source

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pythonCellMagics run the rest of their cell as Python, in the notebook's namespace.
var pythonCellMagics = []string{"%%time", "%%timeit", "%%capture", "%%prun", "%%debug", "%%px", "%%wandb"}

type magicPatterns struct{ timed, compound, assigned, whole *regexp.Regexp }

var magics = sync.OnceValue(func() magicPatterns {
	return magicPatterns{
		timed:    regexp.MustCompile(`^%time[ \t]+`),
		compound: regexp.MustCompile(`^(?:(?:for|while|with|if)\b|[%!])`),
		assigned: regexp.MustCompile(`^([\w.,()\[\] \t]+=[ \t]*)[%!][^=]`),
		// Escapes, requests for help, and the commands that IPython accepts without their %.
		whole: regexp.MustCompile(`^(?:[%!?]|[\w.*]+\?\??[ \t]*$|(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv|run|env|load_ext|matplotlib)[ \t]+[-\w/~"'$.]+(?:[ \t][^=]|[^ \t=(]*$))`),
	}
})

// withoutMagics turns a cell into Python of the same length, with its lines in place.
// What a cell leaves open is dropped too, so that it cannot swallow the next cell.
func withoutMagics(cell string) string {
	out := []byte(cell)
	if trimmed := strings.TrimLeft(cell, " \t\f\n"); strings.HasPrefix(trimmed, "%%") &&
		!slices.Contains(pythonCellMagics, strings.Fields(trimmed)[0]) {
		blank(out)
		return string(out)
	}
	for start := 0; start < len(cell); {
		start += len(cell[start:]) - len(strings.TrimLeft(cell[start:], " \t\f\n"))
		dropMagic(out[start:commandEnd(cell, start)])
		length, closed := logicalLine(out[start:])
		if !closed {
			replaceByName(out[start:])
		}
		start += length + 1
	}
	return string(out)
}

// commandEnd finds the end of a line that backslashes may continue.
func commandEnd(cell string, start int) int {
	for at := start; at < len(cell); at++ {
		if cell[at] == '\n' && cell[at-1] != '\\' {
			return at
		}
	}
	return len(cell)
}

// dropMagic overwrites a magic or a shell escape, if the line has one, with Python of the same length.
func dropMagic(line []byte) {
	patterns := magics()
	if prefix := patterns.timed.Find(line); prefix != nil && !patterns.compound.Match(line[len(prefix):]) {
		blank(prefix)
		copy(prefix, "0;")
	} else if patterns.whole.Match(line) {
		replaceByName(line)
	} else if match := patterns.assigned.FindSubmatch(line); match != nil {
		value := line[len(match[1]):]
		if prefix := patterns.timed.Find(value); prefix != nil {
			blank(prefix)
		} else {
			replaceByName(value)
		}
	}
}

// replaceByName leaves an expression of unknown value, which keeps a block or an assignment whole.
func replaceByName(code []byte) {
	blank(code)
	for i := 0; i < min(len(code), 2) && code[i] == ' '; i++ {
		code[i] = '_'
	}
}

func blank(code []byte) {
	for i, c := range code {
		if c != '\n' {
			code[i] = ' '
		}
	}
}

// logicalLine measures code up to the first newline outside brackets and strings.
func logicalLine(code []byte) (length int, closed bool) {
	depth := 0
	for at := 0; at < len(code); at++ {
		switch code[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\\':
			at++
		case '#':
			for at+1 < len(code) && code[at+1] != '\n' {
				at++
			}
		case '"', '\'':
			if at = stringEnd(code, at); at < 0 {
				return len(code), false
			}
		case '\n':
			if depth <= 0 {
				return at, true
			}
		}
	}
	return len(code), depth <= 0
}

// stringEnd finds the last byte of the string that opens at start, or -1 if triple quotes stay open.
func stringEnd(code []byte, start int) int {
	quote := code[start]
	tripleAt := func(at int) bool {
		return at+2 < len(code) && code[at] == quote && code[at+1] == quote && code[at+2] == quote
	}
	if tripleAt(start) {
		for at := start + 3; at < len(code); at++ {
			if code[at] == '\\' {
				at++
			} else if tripleAt(at) {
				return at + 2
			}
		}
		return -1
	}
	for at := start + 1; at < len(code); at++ {
		switch code[at] {
		case '\\':
			at++
		case quote:
			return at
		case '\n':
			return at - 1
		}
	}
	return len(code) - 1
}
