package host

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gradvet/internal/python/py"
)

// compiled maps a pattern to its *regexp.Regexp, which is nil for one that Go cannot read.
var compiled sync.Map

// matches(pattern, text) searches a known text, as programs do to pick parameters and classes by name. It gives a tuple of
// matches, each a tuple of the text since the previous one, its own text and its groups; or an unknown.
func (h *Host) matches(call args) value {
	const longest = 1 << 10
	return h.in.Map(call.At(0), func(pattern value) value {
		return h.in.Map(call.At(1), func(text value) value {
			expression, isPattern := h.in.Concrete(pattern).(string)
			subject, isText := h.in.Concrete(text).(string)
			if !isPattern || !isText || len(expression) > longest || len(subject) > longest || !readsAlike(subject) {
				return h.in.Unknown()
			}
			known, ok := compiled.Load(expression)
			if !ok {
				parsed, _ := regexp.Compile(expression)
				known, _ = compiled.LoadOrStore(expression, parsed)
			}
			if parsed := known.(*regexp.Regexp); parsed != nil {
				return h.matchesOf(parsed, subject)
			}
			return h.in.Unknown()
		})
	})
}

func (h *Host) matchesOf(pattern *regexp.Regexp, text string) value {
	var matches []value
	end := 0
	for _, offsets := range pattern.FindAllStringSubmatchIndex(text, -1) {
		parts := []value{text[end:offsets[0]]}
		for span := range slices.Chunk(offsets, 2) {
			if span[0] < 0 {
				parts = append(parts, py.None)
			} else {
				parts = append(parts, text[span[0]:span[1]])
			}
		}
		matches, end = append(matches, h.in.Tuple(parts...)), offsets[1]
	}
	return h.in.Tuple(matches...)
}

// readsAlike reports whether Go and Python match a text alike. They differ in `$` before a last newline, and in classes beyond ASCII.
func readsAlike(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == '\n' || r > unicode.MaxASCII })
}

// truthy() is an unknown object that is true.
func (h *Host) truthy(args) py.Value {
	object := h.in.Derived()
	object.NotEmpty = true
	return object
}
