package syntax

import "strings"

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || c >= 0x80 || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }
func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\f' || c == '\r' }

// byteAt returns 0 past the end of the text.
func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

// wordAt returns the name or keyword that starts at an offset, if any.
func wordAt(text string, at int) string {
	end := at
	for end < len(text) && wordBytes[text[end]] {
		end++
	}
	return text[at:end]
}

func endOfLine(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

func skipSpaces(text string, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

// skipBlanks finds the next token of a logical line.
func skipBlanks(text string, at int) int {
	for at < len(text) {
		switch text[at] {
		case ' ', '\t', '\f', '\r', '\n', '\\':
			at++
		case '#':
			at = endOfLine(text, at)
		default:
			return at
		}
	}
	return at
}

// isKeyword leaves out the words that are names in some place or version of Python, and True, False and None.
func isKeyword(word string) bool {
	switch word {
	case "and", "as", "else", "for", "from", "if", "in", "is", "lambda", "nonlocal", "not", "or", "yield":
		return true
	}
	return startsStatement(word)
}

// startsStatement says whether a word is a keyword that cannot stand in brackets.
func startsStatement(word string) bool {
	switch word {
	case "assert", "break", "class", "continue", "def", "del", "elif", "except", "finally",
		"global", "import", "pass", "raise", "return", "try", "while", "with":
		return true
	}
	return false
}
