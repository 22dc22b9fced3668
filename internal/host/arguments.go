package host

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Every way of declaring command-line options is modelled as argparse's: a list of (names, keywords, place),
// where the place is None for a library's own option. With None for the names, it is a call of set_defaults.

// suppress is argparse.SUPPRESS.
const suppress = "==SUPPRESS=="

// option is one declared command-line option.
type option struct {
	flags    []string
	dest     string
	keywords *py.Dict
	action   string
	nargs    value
	at       source.Span
	// fallback is the default, or nil; overrides are those that set_defaults gives on some paths.
	fallback  value
	overrides []py.Guarded
}

func (h *Host) declared(names value, keywords *py.Dict, place value) *option {
	in := h.in
	o := &option{keywords: keywords, nargs: in.Plain(in.Get(keywords, "nargs")), fallback: in.Get(keywords, "default")}
	if at, ok := in.Plain(place).(*site.Site); ok {
		o.at = at.Span()
	}
	for _, name := range in.ToList(names).Values() {
		if text := h.text(name); strings.HasPrefix(text, "-") {
			o.flags = append(o.flags, text)
		} else if text != "" {
			o.dest = text
		}
	}
	if len(o.flags) > 0 {
		long := slices.IndexFunc(o.flags, func(flag string) bool { return strings.HasPrefix(flag, "--") })
		o.dest = strings.ReplaceAll(strings.TrimLeft(o.flags[max(long, 0)], "-"), "-", "_")
	}
	o.dest = cmp.Or(h.text(in.Get(keywords, "dest")), o.dest)
	// The constructor of an action may set the default, and so may keywords that are not known.
	hidesDefault := keywords.Open
	switch action := in.Plain(in.Get(keywords, "action")).(type) {
	case string:
		o.action = action
	case *py.Class:
		constructor := action.Method("__init__")
		o.action, hidesDefault = action.Name, hidesDefault || constructor != nil && !constructor.Module.IsModel
	case *py.Symbol:
		o.action, hidesDefault = cmp.Or(action.Name, "unknown"), true
	}
	if o.fallback == nil && hidesDefault {
		o.fallback = in.Unknown()
	}
	if o.action == "BooleanOptionalAction" {
		for _, flag := range o.flags {
			o.flags = append(o.flags, strings.Replace(flag, "--", "--no-", 1))
		}
	}
	return o
}

// options reads the specs in order, and returns with them the parser's own defaults.
func (h *Host) options(specs, commonDefault value) (options []*option, defaults *py.Dict) {
	in := h.in
	defaults = in.NewDict()
	for _, spec := range in.Live(in.ToList(specs)) {
		names, keywords := in.Item(spec.Value, int64(0)), py.AsDict(in.Plain(in.Item(spec.Value, int64(1))))
		if keywords == nil {
			continue
		}
		if names == py.None {
			h.setDefaults(options, defaults, keywords, spec.Guard)
			continue
		}
		o := h.declared(names, keywords, in.Item(spec.Value, int64(2)))
		if o.action == "help" || o.action == "version" {
			continue
		}
		if o.fallback == nil {
			o.fallback = in.Get(defaults, o.dest)
		}
		if o.fallback == nil && commonDefault != py.None {
			o.fallback = commonDefault
		}
		if spec.Guard == guard.True {
			options = resolveConflicts(options, o)
		}
		options = append(options, o)
	}
	return options, defaults
}

func (h *Host) setDefaults(options []*option, defaults, given *py.Dict, where guard.Guard) {
	in := h.in
	defaults.Open = defaults.Open || given.Open
	for entry := range in.Entries(given) {
		holds := in.Guards.And(where, entry.Guard)
		in.Under(holds, func() { in.Put(defaults, entry.Key, entry.Value) })
		for _, o := range options {
			if o.dest == entry.Key && holds == guard.True {
				o.fallback, o.overrides = entry.Value, nil
			} else if o.dest == entry.Key {
				o.overrides = append(o.overrides, py.Guarded{Guard: holds, Value: entry.Value})
			}
		}
	}
}

// resolveConflicts takes a new option's flags from the earlier ones, and drops those that have none left.
func resolveConflicts(options []*option, latest *option) []*option {
	return slices.DeleteFunc(options, func(o *option) bool {
		if len(o.flags) == 0 {
			return false
		}
		o.flags = slices.DeleteFunc(o.flags, func(flag string) bool { return slices.Contains(latest.flags, flag) })
		return len(o.flags) == 0
	})
}

// parseArguments(specs, words, namespace=, default=, abbreviates=, exact=, file_prefixes=, files=) returns the values
// by destination, and the words that were not used. It gives no default for what the namespace has.
func (h *Host) parseArguments(call args) value {
	in := h.in
	options, defaults := h.options(call.At(0), call.Named("default"))
	unnamed := slices.ContainsFunc(options, func(o *option) bool { return o.dest == "" })
	m := matcher{
		options: options, exact: call.Named("exact") == true, filePrefixes: h.text(call.Named("file_prefixes")),
		// What looks like an abbreviation may be the whole flag of an option that is not known.
		abbreviates: in.Plain(call.Named("abbreviates")) == true && !unnamed,
	}
	m.match(h.wordsIn(call.At(1)))
	h.takeFiles(&m, call.Named("files"))

	held := func(string) value { return nil }
	if namespace, ok := in.Plain(call.Named("namespace")).(*py.Instance); ok {
		held = func(name string) value {
			if namespace.Attrs.Stored(name) != nil || namespace.Attrs.Open || namespace.Class.Has(name) {
				return in.Attr(namespace, name)
			}
			return nil
		}
	}
	values := in.NewDict()
	values.Open = unnamed || defaults.Open || m.readsFile
	for _, o := range options {
		if o.dest != "" && values.Stored(o.dest) == nil {
			in.Put(values, o.dest, h.valueOf(o, &m, held(o.dest)))
		}
	}
	for entry := range in.Entries(defaults) {
		if name := h.text(entry.Key); values.Stored(name) == nil && held(name) == nil {
			in.Under(entry.Guard, func() { in.Put(values, entry.Key, entry.Value) })
		}
	}
	return in.Tuple(values, h.wordList(m.rest()))
}

// valueOf gives the value of an option's destination, which others may share; or nil if it has none.
func (h *Host) valueOf(o *option, m *matcher, held value) value {
	in := h.in
	var uses []use
	for _, u := range m.uses {
		if u.option.dest == o.dest {
			uses = append(uses, u)
		}
	}
	setting := py.Setting{Name: o.dest, At: o.at}
	if choices := py.AsList(in.Plain(in.Get(o.keywords, "choices"))); choices != nil && !choices.Sampled {
		for _, choice := range choices.Values() {
			setting.Choices = append(setting.Choices, h.text(choice))
		}
	}
	if m.readsFile {
		held = in.Lost(precision.UnreadFile, "")
	}
	switch last := len(uses) - 1; {
	case o.dest == "local_rank" && (last < 0 || uses[last].mention.At.File == nil):
		// It is the launcher's to set.
		return in.Either(h.Launched(), h.Rank(), orNone(o.fallback))
	case last < 0 && held != nil:
		return held
	case last < 0 && o.fallback == suppress:
		return nil
	case last < 0, uses[last].isLeftOpen() && !h.IsJob() && h.text(o.fallback) != "" && o.fallback != suppress:
		// If a script leaves the value to its caller, the default is one that is meant to work.
		setting.Shipped = h.defaultValue(o, setting.Choices)
		result := h.offer(setting)
		for _, override := range o.overrides {
			result = in.Either(override.Guard, h.typed(o, "type", override.Value), result)
		}
		return result
	default:
		fallback := h.defaultValue(o, nil)
		setting.At, setting.Chosen, setting.Optional = uses[last].mention.At, true, fallback == py.None
		if setting.Shipped = cmp.Or(held, fallback); o.fallback == suppress && held == nil {
			setting.Shipped = py.None
		}
		for _, u := range uses {
			setting.Shipped = h.apply(u, setting.Shipped)
		}
		return h.offer(setting)
	}
}

func (h *Host) offer(setting py.Setting) value {
	if setting.At.File == nil || !py.IsConstant(setting.Shipped) {
		return setting.Shipped
	}
	return h.in.Offer(setting)
}

// apply gives a destination's value after one use of an option.
func (h *Host) apply(u use, before value) value {
	in, o := h.in, u.option
	constant := orNone(in.Plain(in.Get(o.keywords, "const")))
	switch o.action {
	case "", "store":
		return h.givenValue(u, constant)
	case "store_true", "store_false":
		return o.action == "store_true"
	case "store_const":
		return constant
	case "BooleanOptionalAction":
		return !strings.HasPrefix(u.flag, "--no-")
	case "count":
		if before = in.Plain(before); before == py.None {
			return int64(1)
		}
		return in.Operate("+", before, int64(1))
	case "append":
		return h.extended(before, in.NewList(py.ListKind, h.givenValue(u, constant)))
	case "append_const":
		return h.extended(before, in.NewList(py.ListKind, constant))
	case "extend":
		return h.extended(before, in.ToList(h.givenValue(u, constant)))
	case "DictAction":
		overrides := in.NewDict()
		for _, word := range u.given {
			if key, text, ok := strings.Cut(word.Text, "="); ok && !word.Partial {
				in.Put(overrides, key, h.convert(settings.ParseScalar(text, word.At), key, nil))
			}
		}
		return overrides
	}
	return in.Unknown()
}

func (h *Host) extended(before value, items *py.List) value {
	if h.in.Plain(before) == py.None {
		return items
	}
	return h.in.Operate("+", before, items)
}

// givenValue converts the words of one use. The keyword reader is a type that leaves the default alone.
func (h *Host) givenValue(u use, constant value) value {
	var values []value
	for _, word := range u.given {
		values = append(values, h.typed(u.option, "reader", h.typed(u.option, "type", h.word(word))))
	}
	switch {
	case u.option.takesList():
		return h.in.NewList(py.ListKind, values...)
	case len(values) == 0:
		return h.typed(u.option, "type", constant)
	}
	return values[0]
}

func (h *Host) typed(o *option, keyword string, v value) value {
	convert := h.in.Plain(h.in.Get(o.keywords, keyword))
	if _, isText := h.in.Concrete(v).(string); !isText || convert == nil || convert == py.None || convert == eval.Builtin("str") {
		return v
	}
	return h.in.Plain(h.in.Call(convert, py.Positional(v)))
}

func (h *Host) defaultValue(o *option, choices []string) value {
	in := h.in
	least, _ := o.arity()
	required := in.Get(o.keywords, "required") == true || len(o.flags) == 0 && least > 0
	hasChoice := len(choices) > 0 && choices[0] != "" && !o.takesList()
	switch {
	case py.ClassOf(o.fallback) == nil && hasChoice:
		return choices[0]
	case o.nargs == remainder && len(o.flags) == 0:
		return in.NewList(py.ListKind)
	case o.fallback != nil && o.fallback != py.None:
		return h.typed(o, "type", o.fallback)
	case required && hasChoice:
		return choices[0]
	case required:
		return h.openArgument(o.dest)
	case len(o.flags) == 0 && o.takesList():
		return in.NewList(py.ListKind)
	case o.fallback == nil && (o.action == "store_true" || o.action == "store_false"):
		return o.action == "store_false"
	}
	return py.None
}
