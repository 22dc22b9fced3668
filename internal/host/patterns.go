package host

import (
	"regexp"
	"sync"

	"gradvet/internal/python/py"
)

// compiled maps a pattern to its *regexp.Regexp, which is nil for one that Go cannot read.
var compiled sync.Map

// matches(pattern, text) searches a known text, as programs do to pick parameters by name. It gives a bool, or an unknown.
func (h *Host) matches(call args) value {
	const longest = 1 << 10
	return h.in.Map(call.At(0), func(pattern value) value {
		return h.in.Map(call.At(1), func(text value) value {
			expression, isPattern := h.in.Concrete(pattern).(string)
			subject, isText := h.in.Concrete(text).(string)
			if !isPattern || !isText || len(expression) > longest || len(subject) > longest {
				return h.in.Unknown()
			}
			known, ok := compiled.Load(expression)
			if !ok {
				parsed, _ := regexp.Compile(expression)
				known, _ = compiled.LoadOrStore(expression, parsed)
			}
			if parsed := known.(*regexp.Regexp); parsed != nil {
				return parsed.MatchString(subject)
			}
			return h.in.Unknown()
		})
	})
}

// truthy() is an unknown object that is true.
func (h *Host) truthy(args) py.Value {
	object := h.in.Derived()
	object.NotEmpty = true
	return object
}
