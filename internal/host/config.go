package host

import (
	"path"
	"strings"

	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/site"
)

// find lists the project's files that a path of the program's may mean.
func (h *Host) find(name value) []string {
	switch name := h.in.Plain(name).(type) {
	case string:
		if path.IsAbs(name) {
			return h.Files.Find(h.resolve(name), ".")
		}
		return h.Files.Find(name, h.workingDir())
	case *py.Symbol:
		// An unknown folder may be anywhere outside the project, so only a telling end counts.
		if strings.Count(strings.Trim(name.Suffix, "/"), "/") > 0 {
			return h.Files.Find("*"+name.Suffix, h.workingDir())
		}
	}
	return nil
}

// maxConfigValues bounds a configuration. A file with more is data.
const maxConfigValues = 4000

// load(path, mapping_class, interpolate, base_key=, read_bases=) reads a configuration file. Its values are the project's settings.
func (h *Host) load(call args) value {
	found := h.find(call.At(0))
	if len(found) == 0 {
		found = h.guessed(call.At(0))
	}
	if len(found) == 0 {
		return h.in.Lost(precision.UnreadFile, "")
	}
	if h.loading[found[0]] {
		return nil
	}
	file, class, bases := found[0], h.class(call.At(1)), baseKey{h.text(call.Named("base_key")), call.Named("read_bases")}
	h.loading[file] = true
	defer delete(h.loading, file)
	if path.Ext(file) == ".py" {
		return h.runConfig(file, class, bases)
	}
	loaded := h.Files.Load(file)
	if loaded == nil {
		return nil
	}
	if call.At(2) == true && loaded.Kind != settings.Map {
		loaded = settings.Resolve(loaded)
	}
	config := h.convert(loaded, "", class)
	if call.At(2) == true {
		h.interpolate(py.Positional(config))
	}
	if dict := py.AsDict(config); dict != nil && bases.name != "" && dict.Stored(bases.name) != nil {
		h.in.Put(dict, bases.name, h.readBases(bases, h.in.Get(dict, bases.name), file))
	}
	return config
}

// baseKey is the name under which a configuration lists the files that it builds on, and the model's function that reads them.
type baseKey struct {
	name string
	read value
}

// readBases gives what takes the place of a list of base files. A list that has been read already stays.
func (h *Host) readBases(bases baseKey, listed value, file string) value {
	if py.AsDict(listed) != nil {
		return listed
	}
	return h.in.Call(bases.read, py.Positional(listed, path.Join("/", path.Dir(file))))
}

// newMapping makes an instance of the class, or without one a dict.
func (h *Host) newMapping(class *py.Class) value {
	if class == nil {
		return h.in.NewDict()
	}
	return h.in.NewInstance(class)
}

func (h *Host) class(v value) *py.Class {
	class, _ := v.(*py.Class)
	return class
}

// compose(folder, name, mapping_class, words, stored) is Hydra's composition. The folder is relative to the file at=, or else
// to the caller's. Stored maps the path of each config of the ConfigStore to its content and its package.
func (h *Host) compose(call args) value {
	application := settings.Hydra{Dir: h.text(call.At(0)), Name: h.text(call.At(1)), Stored: map[string]settings.StoredConfig{}}
	_, application.DirIsUnknown = h.in.Plain(call.At(0)).(*py.Symbol)
	for words := h.wordsIn(call.At(3)); len(words) > 0; words = words[1:] {
		flag, operand, joined := strings.Cut(words[0].Text, "=")
		if !joined && len(words) > 1 {
			operand = words[1].Text
		}
		switch {
		case flag == "--config-name" || flag == "-cn":
			application.Name = operand
		case flag == "--config-path" || flag == "-cp":
			application.Dir, application.DirIsUnknown = operand, false
		case joined && !strings.HasPrefix(flag, "-") || strings.HasPrefix(flag, "~"):
			application.Overrides = append(application.Overrides, words[0])
		}
	}
	at, isGiven := h.in.Plain(call.Named("at")).(*site.Site)
	if !isGiven {
		at = h.in.Here()
	}
	if absolute, ok := strings.CutPrefix(application.Dir, "/"); ok {
		application.Dir, application.DirIsUnknown = path.Clean(absolute), true // it may be one on the author's machine
	} else if at != nil {
		application.Dir = path.Join(path.Dir(at.File.Path), application.Dir)
	}
	for entry := range h.in.Entries(py.AsDict(call.At(4))) {
		content, ownPackage := h.in.Item(entry.Value, int64(0)), h.in.Item(entry.Value, int64(1))
		application.Stored[h.text(entry.Key)] = settings.StoredConfig{Content: h.outline(content), Package: h.text(ownPackage)}
	}
	composed := h.Files.Compose(application)
	if composed == nil {
		return nil
	}
	return h.interpolate(py.Positional(h.convert(composed, "", h.class(call.At(2)))))
}

// convert builds Python values from a configuration. Maps become instances of the class, if one is given.
func (h *Host) convert(root *settings.Value, name string, class *py.Class) value {
	budget := maxConfigValues
	var build func(v *settings.Value, name string, offered bool) value
	build = func(v *settings.Value, name string, offered bool) value {
		if budget--; budget < 0 {
			return h.in.Unknown()
		}
		h.in.Spend(1)
		switch v.Kind {
		case settings.List:
			list := h.in.NewList(py.ListKind)
			for _, item := range v.Items {
				h.in.Append(list, build(item, name, item.Kind == settings.Map))
			}
			return list
		case settings.Map:
			mapping := h.newMapping(class)
			for _, entry := range v.Entries {
				h.in.Put(py.AsDict(mapping), entry.Key, build(entry.Value, strings.TrimPrefix(name+"."+entry.Key, "."), offered))
			}
			py.AsDict(mapping).Open = v.Partial
			return mapping
		}
		if v.Handle != nil {
			return v.Handle
		}
		scalar := h.scalar(v)
		if !offered || v.At.File == nil || v.IsTemplate() {
			return scalar
		}
		return h.in.Offer(py.Setting{Name: name, Shipped: scalar, At: v.At, Chosen: true})
	}
	return build(root, name, true)
}

func (h *Host) scalar(v *settings.Value) value {
	switch v.Kind {
	case settings.Null:
		return py.None
	case settings.Bool:
		return v.Bool
	case settings.Int:
		return v.Int
	case settings.Float:
		return v.Float
	case settings.String:
		return v.String
	}
	return h.in.Unknown()
}
