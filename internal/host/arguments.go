package host

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Every way of declaring command-line options is modelled as argparse's: a list
// of (names, keywords, place), where the place is None for a library's own option.

// option is one declared command-line option.
type option struct {
	flags    []string
	dest     string
	keywords *py.Dict
	action   string
	at       source.Span
	// given holds the words that the launch passes; mention is the flag itself.
	given   []settings.Word
	mention *settings.Word
}

func (h *Host) words() []settings.Word {
	if h.Launch == nil {
		return nil
	}
	words := h.Launch.Args
	if h.Launch.Launcher == "torch.distributed.launch" || h.Launch.Launcher == "deepspeed" {
		words = append([]settings.Word{{Text: localRankFlag}}, words...)
	}
	return words
}

// localRankFlag is what some launchers add to the command line.
const localRankFlag = "--local_rank=0"

func (h *Host) word(word settings.Word) value {
	if word.Partial && !settings.IsConfig(word.Text) {
		return h.openArgument(word.Text)
	}
	return word.Text
}

func (h *Host) argv(args) value {
	list := h.in.NewList(py.ListKind, h.Script)
	for _, word := range h.words() {
		list.Add(guard.True, h.word(word))
	}
	return list
}

func (h *Host) declared(spec value) *option {
	in := h.in
	o := &option{keywords: py.AsDict(in.Plain(in.Item(spec, int64(1))))}
	if o.keywords == nil {
		return nil
	}
	if at, ok := in.Plain(in.Item(spec, int64(2))).(*site.Site); ok {
		o.at = at.Span()
	}
	for _, name := range in.ToList(in.Item(spec, int64(0))).Values() {
		switch text := h.text(name); {
		case strings.HasPrefix(text, "-"):
			o.flags = append(o.flags, strings.ReplaceAll(text, "_", "-"))
			if o.dest == "" || strings.HasPrefix(text, "--") && !strings.HasPrefix(o.flags[0], "--") {
				o.dest = strings.ReplaceAll(strings.TrimLeft(text, "-"), "-", "_")
			}
		case text != "":
			o.dest = text
		}
	}
	if dest := h.text(in.Get(o.keywords, "dest")); dest != "" {
		o.dest = dest
	}
	switch action := in.Plain(in.Get(o.keywords, "action")).(type) {
	case string:
		o.action = action
	case *py.Class:
		o.action = action.Name
	case *py.Symbol:
		o.action = action.Name
	}
	return o
}

func (h *Host) arity(o *option) (most int) {
	const many = 1 << 20
	switch nargs := h.in.Plain(h.in.Get(o.keywords, "nargs")).(type) {
	case int64:
		return int(nargs)
	case string:
		if nargs != "?" {
			return many
		}
	}
	if strings.HasPrefix(o.action, "store_") || o.action == "count" || o.action == "BooleanOptionalAction" {
		return 0
	}
	return 1
}

func isFlag(word settings.Word) bool {
	return strings.HasPrefix(word.Text, "-") && py.ParseConstant(word.Text) == nil
}

// match hands the launch's words to the options, and returns the rest.
func (h *Host) match(options []*option, words []settings.Word) (rest []settings.Word) {
	var positional []settings.Word
	for len(words) > 0 {
		word := words[0]
		if words = words[1:]; !isFlag(word) {
			positional = append(positional, word)
			continue
		}
		flag, inline, joined := strings.Cut(word.Text, "=")
		flag = strings.ReplaceAll(flag, "_", "-")
		at := slices.IndexFunc(options, func(o *option) bool {
			return slices.Contains(o.flags, flag) || o.action == "BooleanOptionalAction" && slices.Contains(o.flags, strings.Replace(flag, "--no-", "--", 1))
		})
		if at < 0 {
			if rest = append(rest, word); !joined && len(words) > 0 && !isFlag(words[0]) {
				rest, words = append(rest, words[0]), words[1:]
			}
			continue
		}
		o := options[at]
		if o.mention, o.given = &word, nil; joined {
			o.given = []settings.Word{{Text: inline, Partial: word.Partial, At: word.At}}
		}
		for most := h.arity(o); !joined && len(o.given) < most && len(words) > 0 && !isFlag(words[0]); words = words[1:] {
			o.given = append(o.given, words[0])
		}
	}
	for _, o := range options {
		if count := min(h.arity(o), len(positional)); len(o.flags) == 0 && count > 0 {
			o.mention, o.given, positional = &positional[0], positional[:count], positional[count:]
		}
	}
	return append(rest, positional...)
}

// parseArguments(specs, defaults, words) returns the values by destination, and the words that were not used.
// With words other than None the program supplies its own command line.
func (h *Host) parseArguments(call args) value {
	in := h.in
	var options []*option
	for _, spec := range in.ToList(call.At(0)).Values() {
		if o := h.declared(spec); o != nil {
			options = append(options, o)
		}
	}
	words := h.words()
	if own := py.AsList(in.Plain(call.At(2))); own != nil && h.Launch == nil {
		for _, item := range own.Values() {
			text, known := in.Plain(item).(string)
			words = append(words, settings.Word{Text: text, Partial: !known, At: h.here()})
		}
	}
	rest := in.NewList(py.ListKind)
	for _, word := range h.match(options, words) {
		rest.Add(guard.True, h.word(word))
	}

	values, defaults := in.NewDict(), py.AsDict(in.Plain(call.At(1)))
	// Several options may share a destination; the one that is given decides.
	for _, wantGiven := range []bool{true, false} {
		for _, o := range options {
			if o.dest == "" {
				values.Open = true
			} else if (o.mention != nil) == wantGiven && in.Get(values, o.dest) == nil {
				in.Put(values, o.dest, h.valueOf(o, defaults))
			}
		}
	}
	return in.Tuple(values, rest)
}

func (h *Host) valueOf(o *option, defaults *py.Dict) value {
	setting := py.Setting{Name: o.dest, At: o.at}
	if choices := py.AsList(h.in.Plain(h.in.Get(o.keywords, "choices"))); choices != nil && !choices.Sampled {
		for _, choice := range choices.Values() {
			setting.Choices = append(setting.Choices, h.text(choice))
		}
	}
	switch {
	case o.dest == "local_rank" && (o.mention == nil || o.mention.At.File == nil):
		// It is the launcher's to set.
		fallback := h.in.Get(o.keywords, "default")
		return h.in.Either(h.Launched(), h.Rank(), orNone(fallback))
	case o.mention != nil && len(o.given) == 1 && o.given[0].Partial && !settings.IsConfig(o.given[0].Text) && h.text(h.in.Get(o.keywords, "default")) != "":
		// The script leaves the value to its caller, and the default is one that is meant to work.
		setting.Shipped = h.defaultValue(o, defaults, setting.Choices)
	case o.mention != nil:
		setting.At, setting.Chosen = o.mention.At, true
		setting.Shipped = h.givenValue(o)
		setting.Optional = h.defaultValue(o, defaults, nil) == py.None
	default:
		setting.Shipped = h.defaultValue(o, defaults, setting.Choices)
	}
	if setting.At.File == nil || !py.IsConstant(setting.Shipped) {
		return setting.Shipped
	}
	return h.in.Offer(setting)
}

func (h *Host) givenValue(o *option) value {
	in := h.in
	switch o.action {
	case "store_true", "store_false":
		return o.action == "store_true"
	case "BooleanOptionalAction":
		return !strings.HasPrefix(o.mention.Text, "--no-") && !strings.HasPrefix(o.mention.Text, "--no_")
	case "count":
		return int64(1)
	case "DictAction":
		overrides := in.NewDict()
		for _, word := range o.given {
			if key, text, ok := strings.Cut(word.Text, "="); ok && !word.Partial {
				in.Put(overrides, key, h.convert(settings.ParseScalar(text, word.At), key, nil))
			}
		}
		return overrides
	}
	list := in.NewList(py.ListKind)
	for _, word := range o.given {
		list.Add(guard.True, h.typed(o, h.word(word)))
	}
	switch values := list.Values(); {
	case h.arity(o) > 1 || o.action == "append":
		return list
	case len(values) == 0:
		return orNone(in.Plain(in.Get(o.keywords, "const")))
	default:
		return values[0]
	}
}

func (h *Host) typed(o *option, v value) value {
	convert := h.in.Plain(h.in.Get(o.keywords, "type"))
	if _, isText := v.(string); !isText || convert == nil || convert == py.None {
		return v
	}
	return h.in.Plain(h.in.Call(convert, py.Positional(v)))
}

func (h *Host) defaultValue(o *option, defaults *py.Dict, choices []string) value {
	in := h.in
	if defaults != nil && in.Get(defaults, o.dest) != nil {
		return in.Get(defaults, o.dest)
	}
	fallback := in.Get(o.keywords, "default")
	required := in.Get(o.keywords, "required") == true || len(o.flags) == 0 && in.Get(o.keywords, "nargs") == nil
	switch {
	case py.ClassOf(fallback) == nil && len(choices) > 0 && choices[0] != "":
		return choices[0]
	case fallback != nil && fallback != py.None:
		return h.typed(o, fallback)
	case required && len(choices) > 0 && choices[0] != "":
		return choices[0]
	case required:
		return h.openArgument(o.dest)
	case fallback == nil && (o.action == "store_true" || o.action == "store_false"):
		return o.action == "store_false"
	}
	return py.None
}

// parametersOf lists a function's named parameters as (name, has_default, default, annotation, place).
func (h *Host) parametersOf(call args) value {
	list := h.in.NewList(py.ListKind)
	function, skip := py.Underlying(h.in.Plain(call.At(0)))
	if function == nil {
		return list
	}
	file := function.Module.Syntax.File
	for i := skip; i < len(function.Syntax.Params); i++ {
		param := &function.Syntax.Params[i]
		if param.Kind >= syntax.StarArgs {
			continue
		}
		annotation := ""
		if param.Annotation != nil {
			annotation = param.Annotation.Extent().In(file).Text()
		}
		list.Add(guard.True, h.in.Tuple(param.Name, function.Default(i) != nil, orNone(function.Default(i)), annotation, &site.Site{File: file, Node: param}))
	}
	return list
}
