package eval

import (
	"fmt"
	"slices"
	"strconv"

	"gradvet/internal/guard"
	"gradvet/internal/source"
)

// Setting describes something that the project lets its user choose.
type Setting struct {
	Name    string
	Shipped Value
	At      source.Span
	// Chosen says that a script or a configuration file sets the value, rather than a default.
	Chosen bool
	// Optional says that a string is None unless it is given, so that leaving it out is a change too.
	Optional bool
	// Choices lists the allowed strings, if they are known.
	Choices []string
}

// Option is a string setting. It acts as its shipped value, except that
// comparing it with another string explores that string as a changed setting.
type Option struct {
	Setting
	changed guard.Guard
	tried   []Guarded
	// expected lists the strings that the program compared it with, or could have looked up.
	expected []string
	// fixed says that no other value is explored.
	fixed bool
	// other is a changed value that the program does not name.
	other *Symbol
}

// Offer returns the value of a setting: the shipped one, and under a Change
// atom the one other value that is most likely to take another path.
func (in *Interp) Offer(setting Setting) Value {
	if value, ok := in.selected[setting.Name]; ok {
		setting.Shipped, setting.Optional, setting.Chosen = value, false, false
	}
	var other Value
	switch shipped := setting.Shipped.(type) {
	case string:
		option := &Option{Setting: setting}
		if in.options = append(in.options, option); !setting.Optional {
			return option
		}
		unset := in.change(setting, setting.Name+" is not set")
		return &Choice{[]Guarded{{in.Guards.Not(unset), option}, {unset, None}}}
	case bool:
		other = !shipped
	case int64:
		if shipped == 0 || shipped == 1 {
			other = shipped + 1
		}
	case float64:
		if shipped == 0 {
			other = 0.1
		}
	case NoneType:
		other = &Symbol{NotNone: true, NotEmpty: true}
	}
	if other == nil {
		return setting.Shipped
	}
	changed := in.change(setting, changeWords(setting, other))
	return &Choice{[]Guarded{{in.Guards.Not(changed), setting.Shipped}, {changed, other}}}
}

func changeWords(setting Setting, other Value) string {
	switch other := other.(type) {
	case bool:
		return fmt.Sprintf("%s = %s", setting.Name, Repr(other))
	case int64, float64:
		return fmt.Sprintf("%s > %s", setting.Name, Repr(setting.Shipped))
	}
	return setting.Name + " is set"
}

func (in *Interp) change(setting Setting, words string) guard.Guard {
	atom := guard.Atom{Kind: guard.Change, At: setting.At, WhenTrue: words}
	if setting.Chosen {
		atom.Shipped = fmt.Sprintf("%s = %s", setting.Name, Repr(setting.Shipped))
		atom.IsOff = in.Truth(setting.Shipped) == guard.False
	}
	return in.Guards.New(atom)
}

// Repr spells a constant as Python does. Anything else is "...".
func Repr(value Value) string {
	switch value := value.(type) {
	case NoneType:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 64)
	case string:
		return strconv.Quote(value)
	}
	return "..."
}

func (in *Interp) optionEquals(option *Option, other string) guard.Guard {
	if option.fixed {
		return guard.Of(other == option.Shipped)
	}
	if other == option.Shipped {
		return in.Guards.Not(in.optionChanged(option))
	}
	if option.expect(other); len(option.Choices) > 0 && !slices.Contains(option.Choices, other) {
		return guard.False
	}
	chosen := in.optionChanged(option)
	for _, tried := range option.tried {
		if tried.Value == other {
			return tried.Guard
		}
		chosen = in.Guards.Unless(chosen, tried.Guard)
	}
	if len(option.tried) == in.Policy.Alternatives/2 {
		return guard.False
	}
	selected := in.Guards.New(guard.Atom{Kind: guard.Selection, At: option.At, WhenTrue: fmt.Sprintf("%s = %q", option.Name, other)})
	if len(option.tried)+2 == len(option.Choices) && slices.ContainsFunc(option.Choices, func(c string) bool { return c == option.Shipped }) {
		in.Guards.RuleOut(in.Guards.Unless(chosen, selected)) // no other choice is left
	}
	chosen = in.Guards.And(chosen, selected)
	option.tried = append(option.tried, Guarded{chosen, other})
	return chosen
}

func (in *Interp) optionChanged(option *Option) guard.Guard {
	if option.changed == guard.False && !option.fixed {
		option.other = &Symbol{Class: strClass, NotEmpty: true}
		only := option.onlyOtherChoice()
		if only == "" {
			option.changed = in.change(option.Setting, fmt.Sprintf("%s is not %q", option.Name, option.Shipped))
		} else {
			option.changed = in.change(option.Setting, fmt.Sprintf("%s = %q", option.Name, only))
			option.tried = []Guarded{{option.changed, only}}
		}
	}
	return option.changed
}

// onlyOtherChoice returns the string that a setting with two choices can change to, or "".
func (s Setting) onlyOtherChoice() string {
	shipped, _ := s.Shipped.(string)
	if at := slices.Index(s.Choices, shipped); at >= 0 && len(s.Choices) == 2 && s.Choices[1-at] != shipped {
		return s.Choices[1-at]
	}
	return ""
}

// Concrete returns the constant that an Option or a Number amounts to here, and any other value as it is.
func (in *Interp) Concrete(value Value) Value {
	switch value := value.(type) {
	case *Option:
		if value.changed == guard.False || !in.Certain(value.changed) {
			return value.Shipped
		}
		for _, tried := range value.tried {
			if in.Certain(tried.Guard) {
				return tried.Value
			}
		}
		return value.other
	case *Number:
		if value.low == value.high {
			return value.low
		}
	}
	return value
}

// expand is Concrete for a use whose result steers the run: it keeps the values that were tried apart.
func (in *Interp) expand(value Value) Value {
	option, ok := value.(*Option)
	if !ok || option.changed == guard.False {
		return in.Concrete(value)
	}
	c := chooser{in: in}
	c.add(in.Guards.Not(option.changed), option.Shipped)
	rest := option.changed
	for _, tried := range option.tried {
		c.add(tried.Guard, tried.Value)
		rest = in.Guards.Unless(rest, tried.Guard)
	}
	c.add(rest, option.other)
	return in.Narrow(c.total())
}

// respelled is a setting's value in another spelling. It stays a setting, whose other values are not explored.
func (in *Interp) respelled(option *Option, spelling Value) Value {
	if _, isText := spelling.(string); !isText {
		return spelling
	}
	return &Option{Setting: Setting{Name: option.Name, Shipped: spelling, At: option.At}, fixed: true}
}
