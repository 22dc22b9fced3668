package heap

import (
	"gradvet/internal/python/py"
)

// Selector is a string setting, with the other values that the program was seen to expect of it.
// A run explores only a few of those, so the engine may start another with one selected.
type Selector struct {
	Name, Shipped string
	Values        []string
	// Closed says that no value but these is allowed.
	Closed bool
}

// Select gives a string setting another shipped value. It must come before the run.
func (h *Heap) Select(name, value string) {
	if h.selected == nil {
		h.selected = map[string]string{}
	}
	h.selected[name] = value
}

// Selected returns the value that Select gave a setting.
func (h *Heap) Selected(name string) (value string, ok bool) {
	value, ok = h.selected[name]
	return value, ok
}

// Selectors lists the string settings that the run has offered.
func (h *Heap) Selectors() (selectors []Selector) {
	for _, option := range h.options {
		selector := Selector{Name: option.Name, Shipped: option.Shipped.(string), Values: option.Expected}
		if len(option.Choices) > 0 {
			selector.Values, selector.Closed = option.Choices, true
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

// ExpectKeys notes the keys of a dict in which a setting is looked up.
func ExpectKeys(key py.Value, d *py.Dict) {
	if option, ok := key.(*py.Option); ok && d.Stored(option.Shipped.(string)) != nil {
		for _, e := range d.Entries {
			if name, ok := e.Key.(string); ok {
				option.Expect(name)
			}
		}
	}
}
