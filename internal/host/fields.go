package host

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// field is a field of a dataclass.
type field struct {
	py.Field
	// place is None in a model.
	place value
	// declaration is the result of dataclasses.field, or None.
	declaration value
	// byPosition says that the constructor takes the field as a positional argument.
	byPosition bool
}

// annotatedIn lists the names that a class's own body annotates.
func annotatedIn(class *py.Class) (fields []field) {
	for _, annotated := range class.Fields {
		if strings.Contains(annotated.Type, "ClassVar") {
			continue
		}
		declared := field{Field: annotated, place: py.None, declaration: py.None, byPosition: true}
		if !class.Module.IsModel {
			declared.place = &site.Site{File: annotated.At.File, Node: annotated.Node}
		}
		fields = append(fields, declared)
	}
	return fields
}

// declareFields(cls, field_class, missing, kw_only) makes a dataclass. It leaves each field's default in the class.
func (h *Host) declareFields(call args) value {
	in := h.in
	class, ok := in.Plain(call.At(0)).(*py.Class)
	if !ok {
		return py.None
	}
	fields, keywordOnly := []field{}, in.Plain(call.At(3)) == true
	for _, f := range annotatedIn(class) {
		if strings.HasSuffix(f.Type, "KW_ONLY") {
			keywordOnly = true
			continue
		}
		f.byPosition = !keywordOnly
		if declaration, ok := in.Get(class.Attrs, f.Name).(*py.Instance); ok && declaration.Class == call.At(1) {
			if own, given := in.Get(declaration.Attrs, "kw_only").(bool); given {
				f.byPosition = !own
			}
			f.declaration, f.byPosition = declaration, f.byPosition && in.Get(declaration.Attrs, "init") != false
			fallback := in.Get(declaration.Attrs, "default")
			if fallback == call.At(2) {
				fallback = nil
			}
			in.Put(class.Attrs, f.Name, fallback)
		}
		fields = append(fields, f)
	}
	h.dataclasses[class] = fields
	delete(h.declaredFields, class)
	return py.None
}

// fieldsOf lists a class's fields, bases first. If it derives from no dataclass, they are all its annotated names.
func (h *Host) fieldsOf(class *py.Class) []field {
	fields, known := h.declaredFields[class]
	if known {
		return fields
	}
	isDataclass := slices.ContainsFunc(class.MRO, func(base *py.Class) bool { return h.dataclasses[base] != nil })
	positions := map[string]int{}
	for _, base := range slices.Backward(class.MRO) {
		own := h.dataclasses[base]
		if !isDataclass {
			own = annotatedIn(base)
		}
		for _, declared := range own {
			if at, overrides := positions[declared.Name]; overrides {
				fields[at] = declared
			} else {
				positions[declared.Name], fields = len(fields), append(fields, declared)
			}
		}
	}
	h.declaredFields[class] = fields
	return fields
}

// fieldOf(cls, name) is what dataclasses.field gave for a field, or None.
func (h *Host) fieldOf(call args) value {
	if class, ok := h.in.Plain(call.At(0)).(*py.Class); ok {
		fields, name := h.fieldsOf(class), h.text(call.At(1))
		if at := slices.IndexFunc(fields, func(f field) bool { return f.Name == name }); at >= 0 {
			return fields[at].declaration
		}
	}
	return py.None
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

// setFields(self, args, kwargs, value_of) is a dataclass's constructor, and gives the values of its InitVars.
// Libraries build tables of hundreds, so it settles the plain cases itself, and calls value_of(name) for the rest.
func (h *Host) setFields(call args) value {
	in := h.in
	self, isInstance := in.Plain(call.At(0)).(*py.Instance)
	keywords := py.AsDict(call.At(2))
	if !isInstance || keywords == nil {
		return nil
	}
	positional, fields, passedOn := in.Live(in.ToList(call.At(1))), h.fieldsOf(self.Class), in.Tuple()
	in.Spend(len(fields) / 2)
	for _, f := range fields {
		if f.byPosition && len(positional) > 0 {
			in.Under(positional[0].Guard, func() { in.Put(keywords, f.Name, positional[0].Value) })
			positional = positional[1:]
		}
		given := keywords.Stored(f.Name)
		if given == nil && !keywords.Open && (f.declaration == py.None || self.Class.Attrs.Stored(f.Name) != nil) {
			given = self.Class.Constant(f.Name)
		}
		given = in.OrElse(given, func() value { return in.Call(call.At(3), py.Positional(f.Name)) })
		if strings.Contains(f.Type, "InitVar") {
			passedOn.Add(guard.True, given)
		} else {
			in.SetPlainAttr(self, f.Name, given)
		}
	}
	return passedOn
}
