package settings

import (
	"strconv"
	"strings"

	"gradvet/internal/source"
)

// ParseScalar reads a value from a command line, as Hydra, mmcv, yacs and Fire all would:
// True or true, None or null, a number, [a, b] or (a, b), or a string with or without quotes.
func ParseScalar(text string, at source.Span) *Value { return parseScalar(text, at, 0) }

func parseScalar(text string, at source.Span, depth int) *Value {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "true", "false":
		return &Value{Kind: Bool, Bool: len(text) == len("true"), At: at}
	case "null":
		return &Value{Kind: Null, At: at}
	}
	if text == "None" {
		return &Value{Kind: Null, At: at}
	}
	if number, ok := parseNumber(text, 10, at); ok {
		return number
	}
	if len(text) >= 2 {
		switch inner := text[1 : len(text)-1]; text[:1] + text[len(text)-1:] {
		case `""`, `''`:
			text = inner
		case "[]", "()":
			return parseList(inner, at, depth+1)
		case "{}":
			return &Value{At: at}
		}
	}
	return &Value{Kind: String, String: text, At: at}
}

func parseList(text string, at source.Span, depth int) *Value {
	if depth > maxDepth {
		return &Value{At: at}
	}
	list := &Value{Kind: List, At: at}
	for _, item := range splitAtCommas(text) {
		if strings.TrimSpace(item) != "" {
			list.Items = append(list.Items, parseScalar(item, at, depth))
		}
	}
	return list
}

// splitAtCommas leaves alone the commas in brackets and quotes.
func splitAtCommas(text string) (items []string) {
	var quote byte
	start, depth := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[' || c == '(' || c == '{':
			depth++
		case c == ']' || c == ')' || c == '}':
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, text[start:i]), i+1
		}
	}
	return append(items, text[start:])
}

// parseNumber reads an integer in the given base, where 0 goes by its prefix, or a decimal float.
func parseNumber(text string, base int, at source.Span) (*Value, bool) {
	if digits := strings.TrimLeft(text, "+-."); digits == "" || digits[0] < '0' || digits[0] > '9' {
		return nil, false
	}
	text = strings.ReplaceAll(text, "_", "")
	if integer, err := strconv.ParseInt(text, base, 64); err == nil {
		return &Value{Kind: Int, Int: integer, At: at}, true
	}
	if float, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return &Value{Kind: Float, Float: float, At: at}, true
	}
	return nil, false
}
