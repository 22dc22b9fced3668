package eval

import "slices"

// Selector is a string setting, with the other values that the program was seen to expect of it.
// A run explores only a few of those, so the engine may start another with one selected.
type Selector struct {
	Name, Shipped string
	Values        []string
	// Closed says that no value but these is allowed.
	Closed bool
}

// Select gives a string setting another shipped value. It must come before the run.
func (in *Interp) Select(name, value string) {
	if in.selected == nil {
		in.selected = map[string]string{}
	}
	in.selected[name] = value
}

// Selected returns the value that Select gave a setting.
func (in *Interp) Selected(name string) (value string, ok bool) {
	value, ok = in.selected[name]
	return value, ok
}

// Selectors lists the string settings that the run has offered.
func (in *Interp) Selectors() (selectors []Selector) {
	for _, option := range in.options {
		selector := Selector{Name: option.Name, Shipped: option.Shipped.(string), Values: option.expected}
		if len(option.Choices) > 0 {
			selector.Values, selector.Closed = option.Choices, true
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

func (o *Option) expect(value string) {
	if value != o.Shipped && !slices.Contains(o.expected, value) {
		o.expected = append(o.expected, value)
	}
}

// expectKeys notes the keys of a dict in which a setting is looked up.
func expectKeys(key Value, d *Dict) {
	if option, ok := key.(*Option); ok && d.stored(option.Shipped.(string)) != nil {
		for _, e := range d.entries {
			if name, ok := e.key.(string); ok {
				option.expect(name)
			}
		}
	}
}
