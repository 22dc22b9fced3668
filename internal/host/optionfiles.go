package host

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// readSettings opens a settings file of any suffix, or gives nil.
func (h *Host) readSettings(name value) *source.File {
	places := h.find(name)
	if text, known := h.in.Plain(name).(string); known {
		places = append(places, h.resolve(text), path.Clean(text))
	}
	for _, place := range places {
		if file, err := h.Files.Read(place); err == nil && len(file.Text) <= maxSettingsBytes {
			h.Files.UseAsSettings(place)
			return file
		}
	}
	if text := h.text(name); text != "" && h.isGiven(text) {
		h.AbsentConfigs = append(h.AbsentConfigs, text)
	}
	return nil
}

const maxSettingsBytes = 1 << 20

// takeFiles reads from files the options that the command line does not set. A later file overrides an earlier one.
func (h *Host) takeFiles(m *matcher, names value) {
	if names == nil {
		return
	}
	m.turnedOff = map[*option]bool{}
	for _, name := range slices.Backward(h.in.ToList(names).Values()) {
		file := h.readSettings(name)
		if file == nil && len(h.guessed(name)) > 0 {
			file = h.readSettings("/" + h.Config)
		}
		if file == nil {
			// The job names a file that cannot be read, and it may set any option.
			m.readsFile = m.readsFile || h.IsJob() && h.isGiven(h.text(name))
			continue
		}
		for _, line := range slices.Backward(settings.FileOptions(file)) {
			m.takeLine(line)
		}
	}
}

func (m *matcher) takeLine(line settings.FileOption) {
	flag := "--" + line.Name
	at := slices.IndexFunc(m.options, func(o *option) bool { return slices.Contains(o.flags, flag) })
	if at < 0 {
		return
	}
	o := m.options[at]
	if slices.ContainsFunc(m.uses, func(u use) bool { return u.option == o }) || m.turnedOff[o] {
		return
	}
	u := use{option: o, flag: flag, mention: settings.Word{Text: flag, At: line.At}, given: line.Values}
	switch _, most := o.arity(); {
	case most > 0 && line.IsList && !o.takesList():
		for _, word := range line.Values {
			u.given = []settings.Word{word}
			m.uses = append(m.uses, u)
		}
	case most > 0 || len(u.given) == 1 && slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(u.given[0].Text)):
		m.uses = append(m.uses, u)
	case o.action == "BooleanOptionalAction":
		u.flag = "--no-" + line.Name
		m.uses = append(m.uses, u)
	default:
		m.turnedOff[o] = true
	}
}

// bindings(text, is_path) lists Gin's statements as (left side, value), or is None for a file that cannot be read.
func (h *Host) bindings(call args) value {
	text, known := h.in.Plain(call.At(0)).(string)
	file := source.NewFile("", text)
	if call.At(1) == true {
		file = h.readSettings(call.At(0))
	}
	if file == nil || !known && call.At(1) != true {
		return py.None
	}
	list := h.in.NewList(py.ListKind)
	for _, entry := range settings.Bindings(file) {
		if file.Path == "" || entry.Key == "include" || entry.Key == "import" || strings.IndexAny(entry.Value.String, "@%") == 0 {
			entry.Value.At = source.Span{}
		}
		list.Add(guard.True, h.in.Tuple(entry.Key, h.convert(entry.Value, entry.Key, nil)))
	}
	return list
}
