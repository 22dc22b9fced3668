package host

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// field is a field of a dataclass.
type field struct {
	py.Field
	// place is None in a model.
	place value
}

// fieldsOf lists a class's annotated names, bases first.
func (h *Host) fieldsOf(class *py.Class) []field {
	fields, known := h.declaredFields[class]
	if known {
		return fields
	}
	positions := map[string]int{}
	for _, base := range slices.Backward(class.MRO) {
		for _, annotated := range base.Fields {
			if strings.Contains(annotated.Type, "ClassVar") {
				continue
			}
			declared := field{annotated, py.None}
			if !base.Module.IsModel {
				declared.place = &site.Site{File: annotated.At.File, Node: annotated.Node}
			}
			if at, overrides := positions[annotated.Name]; overrides {
				fields[at] = declared
			} else {
				positions[annotated.Name], fields = len(fields), append(fields, declared)
			}
		}
	}
	h.declaredFields[class] = fields
	return fields
}

// fields(cls) lists a class's fields as (name, annotation, place).
func (h *Host) fields(call args) value {
	list := h.in.Tuple()
	if class, ok := h.in.Plain(call.At(0)).(*py.Class); ok {
		for _, f := range h.fieldsOf(class) {
			h.in.Append(list, h.in.Tuple(f.Name, f.Type, f.place))
		}
	}
	return list
}

// setFields(self, args, kwargs, value_of) is a dataclass's constructor. Libraries build tables of hundreds,
// so it settles the plain cases itself, and calls value_of(name) for the rest.
func (h *Host) setFields(call args) value {
	in := h.in
	self, isInstance := in.Plain(call.At(0)).(*py.Instance)
	keywords := py.AsDict(call.At(2))
	if !isInstance || keywords == nil {
		return nil
	}
	positional, fields := in.Live(in.ToList(call.At(1))), h.fieldsOf(self.Class)
	in.Spend(len(fields) / 2)
	for i, f := range fields {
		if i < len(positional) {
			in.Under(positional[i].Guard, func() { in.Put(keywords, f.Name, positional[i].Value) })
		}
		given := keywords.Partial(f.Name)
		if given == nil && !keywords.Open {
			given = self.Class.Constant(f.Name)
		}
		in.SetPlainAttr(self, f.Name, in.OrElse(given, func() value { return in.Call(call.At(3), py.Positional(f.Name)) }))
	}
	return py.None
}
