package host

import (
	"cmp"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// A configuration in Python is run like any other code. Meanwhile the place of each write to a dict is noted,
// so that the constants which it leaves can be offered as settings.

// dictEntry is a name in a dict, or in a module's globals.
type dictEntry struct {
	dict *py.Dict
	key  string
}

// runConfig gives the names that a Python file binds, or nil.
func (h *Host) runConfig(file string, class *py.Class, bases baseKey) value {
	outer := h.in.OnPut
	defer func() { h.in.OnPut = outer }()
	module := h.in.RunFile(file, func(module *py.Module) {
		h.in.OnPut = func(dict *py.Dict, key, stored value) value {
			name, isName := key.(string)
			if !isName {
				return stored
			}
			h.writtenAt[dictEntry{dict, name}] = h.in.Here()
			if dict == module.Globals && name == bases.name {
				return h.readBases(bases, stored, file)
			}
			return stored
		}
	})
	if h.Files.UseAsSettings(file); module == nil {
		return nil
	}
	config, offer := h.newMapping(class), h.newSettingsCopier(class)
	for name, bound := range h.in.Bindings(module) {
		if name != bases.name {
			bound = offer.copy(bound, name, offer.placeOfGlobal(module, name))
		} else {
			bound = offer.copy(bound, "", source.Span{}) // The file may have changed its bases' values.
		}
		h.in.Put(py.AsDict(config), name, bound)
	}
	return config
}

// offerGlobals(mapping_class) turns the names that the running file has so far, star imports included, into settings of its own.
func (h *Host) offerGlobals(call args) value {
	if module := h.in.RunningModule(); module != nil {
		offer := h.newSettingsCopier(h.class(call.At(0)))
		for name, bound := range h.in.Bindings(module) {
			at := offer.placeOfGlobal(module, name)
			h.in.Put(module.Globals, name, offer.copy(bound, name, at))
		}
	}
	return py.None
}

// settingsCopier copies lists and dicts, and offers the constants in them.
type settingsCopier struct {
	*Host
	mappingClass *py.Class
	valuesLeft   int
}

func (h *Host) newSettingsCopier(class *py.Class) *settingsCopier {
	return &settingsCopier{h, class, maxConfigValues}
}

// copy offers a constant under a dotted name, unless it has no place.
func (c *settingsCopier) copy(original value, name string, at source.Span) value {
	if c.valuesLeft--; c.valuesLeft < 0 {
		return c.in.Unknown()
	}
	c.in.Spend(1)
	switch original := original.(type) {
	case *py.Choice: // It hangs on a setting or a test already.
		return c.in.Map(original, func(one value) value { return c.copy(one, name, source.Span{}) })
	case *py.List:
		if inner := c.onlyMember(c.onlyMember(original)); inner != nil {
			return c.copy(inner, name, at) // Python has no sets of sets: {{x}} is a template for x.
		}
		if original.Fields == nil && original.Kind != py.SetKind {
			return c.copyList(original, name)
		}
	case *py.Dict:
		return c.copyDict(original, name, at)
	case *py.Instance:
		if c.mappingClass != nil && original.Class.Is(c.mappingClass) {
			return c.copyDict(py.AsDict(original), name, at)
		}
	case py.NoneType, bool, int64, float64, string:
		if at.File != nil {
			c.Files.UseAsSettings(at.File.Path)
			return c.in.Offer(py.Setting{Name: name, Shipped: original, At: at, Chosen: true})
		}
	}
	return original
}

// onlyMember returns the item of a set of one, or nil.
func (c *settingsCopier) onlyMember(v value) value {
	if set, ok := v.(*py.List); ok && set.Kind == py.SetKind {
		if members := c.in.Live(set); len(members) == 1 {
			return members[0].Value
		}
	}
	return nil
}

func (c *settingsCopier) copyList(original *py.List, name string) value {
	list := c.in.NewList(original.Kind)
	for _, item := range c.in.Live(original) {
		list.Add(item.Guard, c.copy(item.Value, name, source.Span{}))
	}
	list.Sampled = original.Sampled
	return list
}

func (c *settingsCopier) copyDict(original *py.Dict, name string, at source.Span) value {
	mapping := c.newMapping(c.mappingClass)
	dict := py.AsDict(mapping)
	for entry := range c.in.Entries(original) {
		key, _ := entry.Key.(string)
		place := cmp.Or(placeOfKey(c.writtenAt[dictEntry{original, key}], key), at)
		c.in.Under(entry.Guard, func() {
			c.in.Put(dict, entry.Key, c.copy(entry.Value, strings.TrimPrefix(name+"."+key, "."), place))
		})
	}
	dict.Open = dict.Open || original.Open
	return mapping
}

func (c *settingsCopier) placeOfGlobal(module *py.Module, name string) source.Span {
	return placeOfKey(c.writtenAt[dictEntry{module.BinderOf(name).Globals, name}], "")
}

// placeOfKey finds where the code at a site spells a key, as in `key=1` or `"key": 1`. If it does not, the statement stands for it.
func placeOfKey(at *site.Site, key string) source.Span {
	if at == nil || at.Stmt == nil {
		return source.Span{}
	}
	place, found := keyIn(at.Node, key)
	if !found {
		place = at.Stmt.Extent()
		syntax.Inspect(at.Stmt, func(node syntax.Node) bool {
			if inner, has := keyIn(node, key); has && !found {
				place, found = inner, true
			}
			return !found && key != ""
		})
	}
	return settings.FirstLine(at.File, int(place.Start), int(place.End))
}

func keyIn(node syntax.Node, key string) (place syntax.Range, found bool) {
	switch node := node.(type) {
	case *syntax.Call:
		for _, arg := range node.Args {
			if key != "" && arg.Keyword == key {
				return arg.Range, true
			}
		}
	case *syntax.Mapping:
		for i, spelt := range node.Keys {
			if constant, ok := spelt.(*syntax.Constant); ok && constant.Value == key {
				return syntax.Range{Start: constant.Start, End: node.Values[i].Extent().End}, true
			}
		}
	}
	return place, false
}
