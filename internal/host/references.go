package host

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

// OmegaConf resolves ${a.b} whenever it is read. Here a mapping holds the resolved values, so that code which reads it as a
// plain dict sees them, and keeps the templates in an attribute. Each change of the configuration resolves them anew.
const templatesAttribute = "_templates"

// outline describes a value as a configuration, with its templates in place of what they gave. Each node's Handle is its value.
func (h *Host) outline(root value) *settings.Value {
	budget := maxConfigValues
	var describe func(v value, depth int) *settings.Value
	describe = func(v value, depth int) *settings.Value {
		const deepest = 32
		node := &settings.Value{Handle: v}
		if budget--; budget < 0 || depth > deepest {
			return node
		}
		plain := h.in.Plain(v)
		if dict := py.AsDict(plain); dict != nil {
			node.Kind, node.Partial = settings.Map, dict.Open
			templates := h.templatesOf(plain)
			for entry := range h.in.Entries(dict) {
				key, isText := entry.Key.(string)
				if isText && templates != nil {
					entry.Value = h.in.OrElse(h.in.Get(templates, key), func() value { return entry.Value })
				}
				if isText {
					node.Entries = append(node.Entries, settings.Entry{Key: key, Value: describe(entry.Value, depth+1)})
				}
			}
		} else if list := py.AsList(plain); list != nil && !list.Sampled && py.AllCertain(list.Items) {
			node.Kind = settings.List
			for _, item := range list.Items {
				node.Items = append(node.Items, describe(item.Value, depth+1))
			}
		} else {
			setScalar(node, plain)
		}
		return node
	}
	described := describe(root, 0)
	h.in.Spend((maxConfigValues - budget) / 8)
	return described
}

func setScalar(node *settings.Value, constant value) {
	switch constant := constant.(type) {
	case string:
		node.Kind, node.String = settings.String, constant
	case int64:
		node.Kind, node.Int = settings.Int, constant
	case bool:
		node.Kind, node.Bool = settings.Bool, constant
	case py.NoneType:
		node.Kind = settings.Null
	}
}

func (h *Host) templatesOf(mapping value) *py.Dict {
	if instance, ok := mapping.(*py.Instance); ok {
		return py.AsDict(h.in.Plain(h.in.Get(instance.Attrs, templatesAttribute)))
	}
	return nil
}

// isTemplate also holds for a list with one, since a list has no place to keep it.
func isTemplate(node *settings.Value) bool {
	return node.IsTemplate() || slices.ContainsFunc(node.Items, isTemplate)
}

// eachMapping visits the mappings of an outline, outer ones first, each with its counterpart in a tree of the same shape.
func (h *Host) eachMapping(node, counterpart *settings.Value, visit func(mapping *py.Instance, node, counterpart *settings.Value)) {
	if counterpart == nil {
		return
	}
	if mapping, ok := h.in.Plain(node.Handle).(*py.Instance); ok && node.Kind == settings.Map {
		visit(mapping, node, counterpart)
	}
	if len(node.Entries) == len(counterpart.Entries) && len(node.Items) == len(counterpart.Items) {
		for i, entry := range node.Entries {
			h.eachMapping(entry.Value, counterpart.Entries[i].Value, visit)
		}
		for i, item := range node.Items {
			h.eachMapping(item, counterpart.Items[i], visit)
		}
	}
}

// interpolate(config, original) resolves the templates of a configuration, and gives it back.
// If it is a copy of a part of another, its references lead into that.
func (h *Host) interpolate(call args) value {
	config, ok := h.in.Plain(call.At(0)).(*py.Instance)
	if !ok {
		return call.At(0)
	}
	original, _ := h.in.Plain(call.At(1)).(*py.Instance)
	if root := h.configRoots[original]; root != nil && root != original {
		const key = " copy"
		whole := h.outline(root)
		part := h.outline(config)
		whole.Entries = append(whole.Entries, settings.Entry{Key: key, Value: part})
		h.storeResolved(root, part, settings.Resolve(whole).Get(key))
	} else {
		whole := h.outline(config)
		h.storeResolved(config, whole, settings.Resolve(whole))
	}
	return call.At(0)
}

func (h *Host) storeResolved(root *py.Instance, outline, resolved *settings.Value) {
	in := h.in
	var mappings []*py.Instance
	hasTemplates := false
	h.eachMapping(outline, resolved, func(mapping *py.Instance, node, resolved *settings.Value) {
		mappings = append(mappings, mapping)
		for _, entry := range node.Entries {
			if !isTemplate(entry.Value) {
				continue
			}
			hasTemplates = true
			templates := h.templatesOf(mapping)
			if templates == nil {
				templates = in.NewDict()
				in.Put(mapping.Attrs, templatesAttribute, templates)
			}
			// On some paths the program may have put a plain value in the template's place.
			plain := in.Plain(entry.Value.Handle)
			in.Under(in.Where(entry.Value.Handle, func(v value) guard.Guard { return guard.Of(in.Concrete(v) == plain) }), func() {
				in.Put(templates, entry.Key, plain)
				in.Put(py.AsDict(mapping), entry.Key, h.resolvedValue(resolved.Get(entry.Key)))
			})
		}
	})
	if hasTemplates {
		for _, mapping := range mappings {
			h.configRoots[mapping] = root
		}
	}
}

func (h *Host) resolvedValue(node *settings.Value) value {
	switch {
	case node == nil:
		return h.in.Unknown()
	case node.Kind == settings.List:
		list := h.in.NewList(py.ListKind)
		for _, item := range node.Items {
			h.in.Append(list, h.resolvedValue(item))
		}
		return list
	case node.Handle != nil:
		return node.Handle
	}
	return h.scalar(node)
}

// dropTemplates(config, restore) leaves a configuration with plain values, and gives it back.
// These are the resolved ones, or with restore the templates themselves.
func (h *Host) dropTemplates(call args) value {
	whole := h.outline(call.At(0))
	h.eachMapping(whole, whole, func(mapping *py.Instance, _, _ *settings.Value) {
		if templates := h.templatesOf(mapping); templates != nil {
			for entry := range h.in.Entries(templates) {
				if call.At(1) == true {
					h.in.Under(entry.Guard, func() { h.in.Put(py.AsDict(mapping), entry.Key, entry.Value) })
				}
				h.in.Put(templates, entry.Key, nil)
			}
		}
	})
	return call.At(0)
}

// noteChange(mapping, key) follows a write to a configuration, on which its templates may depend.
func (h *Host) noteChange(call args) value {
	mapping, ok := h.in.Plain(call.At(0)).(*py.Instance)
	if !ok {
		return py.None
	}
	key, root := h.text(call.At(1)), h.configRoots[mapping]
	if templates := h.templatesOf(mapping); templates != nil {
		h.in.Put(templates, key, nil)
	}
	if root != nil {
		h.interpolate(py.Positional(root))
	}
	if written := h.in.Get(py.AsDict(mapping), key); written != nil && isTemplate(h.outline(written)) {
		h.interpolate(py.Positional(mapping, mapping))
	}
	return py.None
}
