package heap

import (
	"fmt"
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Offer returns the value of a setting: the shipped one, and under a Change
// atom the one other value that is most likely to take another path.
func (h *Heap) Offer(setting py.Setting) py.Value {
	// A program that parses its command line twice gets the same values.
	if !py.IsConstant(setting.Shipped) {
		return h.offer(setting)
	}
	key := TestKey{"setting " + setting.Name, setting.At, setting.Shipped}
	if h.Memos[key] == nil {
		h.Memos[key] = h.offer(setting)
	}
	return h.Memos[key]
}

func (h *Heap) offer(setting py.Setting) py.Value {
	if value, ok := h.selected[setting.Name]; ok {
		setting.Shipped, setting.Optional, setting.Chosen = value, false, false
		h.SelectedAt = append(h.SelectedAt, setting.At)
	}
	var other py.Value
	switch shipped := setting.Shipped.(type) {
	case string:
		option := &py.Option{Setting: setting}
		if h.options = append(h.options, option); !setting.Optional {
			return option
		}
		unset := h.change(setting, setting.Name+" is not set")
		return &py.Choice{Alternatives: []py.Guarded{{Guard: h.Guards.Not(unset), Value: option}, {Guard: unset, Value: py.None}}}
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
	case py.NoneType:
		other = &py.Symbol{NotNone: true, NotEmpty: true}
	}
	if other == nil {
		return setting.Shipped
	}
	changed := h.change(setting, changeWords(setting, other))
	return &py.Choice{Alternatives: []py.Guarded{{Guard: h.Guards.Not(changed), Value: setting.Shipped}, {Guard: changed, Value: other}}}
}

func changeWords(setting py.Setting, other py.Value) string {
	switch other := other.(type) {
	case bool:
		return fmt.Sprintf("%s = %s", setting.Name, py.Repr(other))
	case int64, float64:
		return fmt.Sprintf("%s > %s", setting.Name, py.Repr(setting.Shipped))
	}
	return setting.Name + " is set"
}

var settingTypes = map[*py.Class]guard.SettingType{py.BoolClass: guard.Switch, py.IntClass: guard.Integer, py.StrClass: guard.Text}

func (h *Heap) change(setting py.Setting, words string) guard.Guard {
	atom := guard.Atom{Kind: guard.Change, At: setting.At, Setting: setting.Name, WhenTrue: words}
	atom.Changes = settingTypes[py.ClassOf(setting.Shipped)]
	if setting.Shipped == int64(0) || setting.Shipped == 0.0 {
		atom.Changes = guard.Switch
	}
	if setting.Chosen {
		atom.Shipped = fmt.Sprintf("%s = %s", setting.Name, py.Repr(setting.Shipped))
		number, isNumber := py.ToFloat(setting.Shipped)
		atom.IsOff = setting.Shipped == py.None || setting.Shipped == "" || isNumber && number == 0
	}
	return h.Guards.New(atom)
}

func (h *Heap) OptionEquals(option *py.Option, other string) guard.Guard {
	if option.Fixed {
		return guard.Of(other == option.Shipped)
	}
	if other == option.Shipped {
		return h.Guards.Not(h.OptionChanged(option))
	}
	if option.Expect(other); len(option.Choices) > 0 && !slices.Contains(option.Choices, other) {
		return guard.False
	}
	chosen := h.OptionChanged(option)
	for _, tried := range option.Tried {
		if tried.Value == other {
			return tried.Guard
		}
		chosen = h.Guards.Unless(chosen, tried.Guard)
	}
	if len(option.Tried) == h.Policy.Alternatives/2 {
		return guard.False
	}
	selected := h.Guards.New(guard.Atom{Kind: guard.Selection, At: option.At, WhenTrue: fmt.Sprintf("%s = %q", option.Name, other)})
	if len(option.Tried)+2 == len(option.Choices) && slices.ContainsFunc(option.Choices, func(c string) bool { return c == option.Shipped }) {
		h.Guards.RuleOut(h.Guards.Unless(chosen, selected)) // no other choice is left
	}
	chosen = h.Guards.And(chosen, selected)
	option.Tried = append(option.Tried, py.Guarded{Guard: chosen, Value: other})
	return chosen
}

func (h *Heap) OptionChanged(option *py.Option) guard.Guard {
	if option.Changed == guard.False && !option.Fixed {
		option.Other = &py.Symbol{Class: py.StrClass, NotEmpty: true}
		only := option.OnlyOtherChoice()
		if only == "" {
			option.Changed = h.change(option.Setting, fmt.Sprintf("%s is not %q", option.Name, option.Shipped))
		} else {
			option.Changed = h.change(option.Setting, fmt.Sprintf("%s = %q", option.Name, only))
			option.Tried = []py.Guarded{{Guard: option.Changed, Value: only}}
		}
	}
	return option.Changed
}

// Concrete returns the constant that an Option or a Number amounts to here, and any other value as it is.
func (h *Heap) Concrete(value py.Value) py.Value {
	switch value := value.(type) {
	case *py.Option:
		if value.Changed == guard.False || !h.Certain(value.Changed) {
			return value.Shipped
		}
		for _, tried := range value.Tried {
			if h.Certain(tried.Guard) {
				return tried.Value
			}
		}
		return value.Other
	case *py.Number:
		if value.Low == value.High {
			return value.Low
		}
	}
	return value
}

// Expand is Concrete for a use whose result steers the run: it keeps the values that were tried apart.
func (h *Heap) Expand(value py.Value) py.Value {
	option, ok := value.(*py.Option)
	if !ok || option.Changed == guard.False {
		return h.Concrete(value)
	}
	c := h.NewChooser()
	c.Add(h.Guards.Not(option.Changed), option.Shipped)
	rest := option.Changed
	for _, tried := range option.Tried {
		c.Add(tried.Guard, tried.Value)
		rest = h.Guards.Unless(rest, tried.Guard)
	}
	c.Add(rest, option.Other)
	return h.Narrow(c.Total())
}

// Respelled is a setting's value in another spelling. It stays a setting, whose other values are not explored.
func (h *Heap) Respelled(option *py.Option, spelling py.Value) py.Value {
	if _, isText := spelling.(string); !isText {
		return spelling
	}
	return &py.Option{Setting: py.Setting{Name: option.Name, Shipped: spelling, At: option.At}, Fixed: true}
}
