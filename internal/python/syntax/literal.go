package syntax

import (
	"errors"
	"strconv"
	"strings"
)

func startsNumber(text string, at int) bool {
	return isDigit(text[at]) || text[at] == '.' && isDigit(byteAt(text, at+1))
}

// skipNumber stops before a keyword, as in `1if x else 2`.
func skipNumber(text string, at int) int {
	skip := func(set string) {
		for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
			at++
		}
	}
	const digits = "0123456789_"
	if base := byteAt(text, at+1) | 0x20; text[at] == '0' && (base == 'x' || base == 'o' || base == 'b') {
		at += 2
		skip(digits + "abcdefABCDEFlL")
		return at
	}
	skip(digits)
	if byteAt(text, at) == '.' {
		at++
		skip(digits)
	}
	if next := byteAt(text, at+1); byteAt(text, at)|0x20 == 'e' && (isDigit(next) || next == '+' || next == '-') {
		at += 2
		skip(digits)
	}
	skip("jJlL")
	return at
}

// numberValue returns an int64 or a float64, if one can hold the number.
func numberValue(text string) (value any, ok bool) {
	text = strings.TrimRight(strings.ReplaceAll(text, "_", ""), "lL")
	if strings.ContainsAny(text, "xX") || !strings.ContainsAny(text, ".eE") {
		integer, err := strconv.ParseInt(text, 0, 64)
		return integer, err == nil
	}
	float, err := strconv.ParseFloat(text, 64)
	return float, err == nil || errors.Is(err, strconv.ErrRange)
}

var doubledBraces = strings.NewReplacer("{{", "{", "}}", "}")

// decode returns the value of literal text. It fails on \N{...}, which would take a table of names.
func (p piece) decode(text string) (value string, ok bool) {
	text = p.of(text)
	if p.literal.format && strings.ContainsAny(text, "{}") {
		text = doubledBraces.Replace(text)
	}
	if p.literal.raw || !strings.Contains(text, `\`) {
		return text, true
	}
	var decoded strings.Builder
	for {
		plain, escape, found := strings.Cut(text, `\`)
		decoded.WriteString(plain)
		if !found {
			return decoded.String(), true
		}
		if strings.HasPrefix(escape, "N{") {
			return "", false
		}
		text = decodeEscape(&decoded, text[len(plain):])
	}
}

// decodeEscape decodes the escape that starts the text, and returns the rest.
func decodeEscape(decoded *strings.Builder, text string) string {
	switch c := byteAt(text, 1); {
	case c == '\n':
		return text[2:]
	case isQuote(c):
		decoded.WriteByte(c)
		return text[2:]
	case '0' <= c && c <= '7':
		code, end := rune(0), 1
		for ; end < min(4, len(text)) && '0' <= text[end] && text[end] <= '7'; end++ {
			code = code*8 + rune(text[end]-'0')
		}
		decoded.WriteRune(code)
		return text[end:]
	}
	code, _, rest, err := strconv.UnquoteChar(text, 0)
	if err != nil {
		decoded.WriteByte('\\')
		return text[1:]
	}
	decoded.WriteRune(code)
	return rest
}
