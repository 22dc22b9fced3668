package eval

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// maxText bounds the strings that are worked out; they serve as names and paths.
const maxText = 1024

func isIdentifier(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// text returns str(value) for a constant.
func (in *Interp) text(value py.Value) (string, bool) {
	switch value := in.Concrete(value).(type) {
	case string:
		return value, true
	case py.NoneType, bool, int64:
		return py.Repr(value), true
	case *py.Instance:
		if method := textMethod(value); method != "" {
			text, known := in.Plain(in.CallMethod(value, method, py.Args{})).(string)
			return text, known
		}
	}
	return "", false
}

// textMethod names the method that gives an object's text, if that is worth following: a project's own texts are for people.
func textMethod(instance *py.Instance) string {
	switch class := instance.Class; {
	case class.Overrides("__fspath__"):
		return "__fspath__"
	case class.Module != nil && class.Module.IsModel && class.Overrides("__str__"):
		return "__str__"
	}
	return ""
}

func (in *Interp) str(value py.Value) py.Value {
	if value == nil {
		return ""
	}
	return in.Map(value, func(value py.Value) py.Value {
		if instance, ok := value.(*py.Instance); ok && textMethod(instance) != "" {
			return in.CallMethod(instance, textMethod(instance), py.Args{})
		}
		if class, ok := value.(*py.Class); ok && class.Module != nil && class.Module.IsModel {
			return "<class '" + class.Module.Name + "." + class.Name + "'>"
		}
		if symbol, unknown := value.(*py.Symbol); py.ClassOf(value) == py.StrClass || unknown && symbol.NotEmpty && symbol.Facts == nil {
			return value
		}
		return in.concatenate([]py.Value{value})
	})
}

// concatenate joins the texts of the parts. If one is unknown so is the result, but for its start and its end.
func (in *Interp) concatenate(parts []py.Value) py.Value {
	if at := slices.IndexFunc(parts, in.choosesText); at >= 0 {
		return in.Map(parts[at], func(part py.Value) py.Value {
			narrowed := slices.Clone(parts)
			narrowed[at] = part
			return in.concatenate(narrowed)
		})
	}
	var head, tail string
	var unknown any
	for _, part := range parts {
		if _, undecided := part.(*py.Choice); undecided {
			part = in.Narrow(part)
		}
		if text, ok := in.text(part); ok && len(tail)+len(text) <= maxText {
			tail += text
			continue
		}
		var known py.Symbol
		if symbol, ok := part.(*py.Symbol); ok {
			known.Prefix, known.Suffix = symbol.Prefix, symbol.Suffix
		}
		if unknown == nil {
			head = tail + known.Prefix
		}
		unknown, tail = py.PairKey{First: py.PairKey{First: unknown, Rest: tail}, Rest: in.KeyOf(part)}, known.Suffix
	}
	if unknown == nil {
		return tail
	}
	result := in.Remember("text", unknown, tail)
	result.Class, result.Prefix, result.Suffix, result.NotEmpty = py.StrClass, head, tail, head+tail != ""
	return result
}

// choosesText reports whether a value is one of a few constants, which is worth following into a string.
func (in *Interp) choosesText(value py.Value) bool {
	choice, ok := in.Narrow(value).(*py.Choice)
	return ok && len(choice.Alternatives) <= 3 && slices.ContainsFunc(choice.Alternatives, func(alternative py.Guarded) bool {
		return py.IsConstant(in.Concrete(alternative.Value)) && in.Guards.Shipped(alternative.Guard) != guard.False
	}) && !in.Guards.Mentions(in.AnyItem(choice.Alternatives[:1]), guard.Opaque|guard.Schedule)
}

func (in *Interp) stringArithmetic(op syntax.Operator, left, right py.Value) py.Value {
	format, known := in.Concrete(left).(string)
	switch {
	case op == "+":
		return in.concatenate([]py.Value{left, right})
	case op == "%" && known:
		if list, ok := right.(*py.List); ok && list.Kind == py.TupleKind {
			return in.percentFormat(format, in.unpack(list, len(list.Items)))
		}
		return in.percentFormat(format, []py.Value{right})
	}
	return in.Remember(string(op), left, right)
}

func (in *Interp) percentFormat(format string, values []py.Value) py.Value {
	var parts []py.Value
	for {
		before, after, found := strings.Cut(format, "%")
		if parts = append(parts, before); !found {
			return in.concatenate(parts)
		}
		if len(values) == 0 || after == "" || !strings.ContainsAny(after[:1], "sdi") {
			return in.Derived()
		}
		parts, values, format = append(parts, values[0]), values[1:], after[1:]
	}
}

func (in *Interp) braceFormat(format string, args py.Args) py.Value {
	var parts []py.Value
	for next := 0; ; {
		before, after, found := strings.Cut(format, "{")
		if parts = append(parts, before); !found {
			return in.concatenate(parts)
		}
		field, rest, _ := strings.Cut(after, "}")
		field = strings.TrimSuffix(strings.TrimSuffix(field, ":d"), ":s")
		index, err := strconv.Atoi(field)
		if field == "" {
			index, next = next, next+1
		} else if err != nil {
			index = -1
		}
		value := args.Get(index, field)
		if value == nil {
			return in.Derived()
		}
		parts, format = append(parts, value), rest
	}
}

func (in *Interp) stringItem(text string, index py.Value) py.Value {
	characters := []rune(text)
	if slice, ok := index.(*py.Slice); ok {
		indices, known := in.Bounds(slice, len(characters))
		if !known {
			return nil
		}
		part := make([]rune, len(indices))
		for i, at := range indices {
			part[i] = characters[at]
		}
		return string(part)
	}
	if at, ok := in.Concrete(index).(int64); ok && -int64(len(characters)) <= at && at < int64(len(characters)) {
		return string(characters[(int(at)+len(characters))%len(characters)])
	}
	return nil
}

// stringMethod gets its arguments as strings; one that is missing or None is empty.
type stringMethod func(in *Interp, self string, args []string) py.Value

func stringMethods() map[string]nativeFunc {
	methods := map[string]nativeFunc{
		"format": func(in *Interp, args py.Args) py.Value {
			if format, ok := in.Plain(args.At(0)).(string); ok {
				return in.braceFormat(format, args.After(1))
			}
			return nil
		},
		"join":       (*Interp).join,
		"startswith": func(in *Interp, args py.Args) py.Value { return in.affix(args, strings.HasPrefix) },
		"endswith":   func(in *Interp, args py.Args) py.Value { return in.affix(args, strings.HasSuffix) },
	}
	for name, method := range constantStringMethods() {
		methods[name] = func(in *Interp, args py.Args) py.Value {
			texts := make([]string, max(len(args.Positional), 3))
			for i, arg := range args.Positional {
				text, known := in.text(in.Plain(arg))
				if !known {
					return in.Remember(name, args.At(0), args.At(1))
				}
				if arg != py.None {
					texts[i] = text
				}
			}
			result := method(in, texts[0], texts[1:])
			if result == texts[0] {
				return args.At(0) // an Option stays one
			}
			// Programs normalise a name before they look it up.
			if option, ok := args.At(0).(*py.Option); ok && (name == "lower" || name == "replace") && option.Changed == guard.False {
				return in.Respelled(option, result)
			}
			return result
		}
	}
	return methods
}

func constantStringMethods() map[string]stringMethod {
	trim := func(cut func(string, string) string) stringMethod {
		return func(_ *Interp, self string, args []string) py.Value {
			if args[0] == "" {
				return cut(self, " \t\n")
			}
			return cut(self, args[0])
		}
	}
	return map[string]stringMethod{
		"lower":      func(_ *Interp, self string, _ []string) py.Value { return strings.ToLower(self) },
		"upper":      func(_ *Interp, self string, _ []string) py.Value { return strings.ToUpper(self) },
		"capitalize": func(_ *Interp, self string, _ []string) py.Value { return capitalize(self) },
		"title":      func(_ *Interp, self string, _ []string) py.Value { return title(self) },
		"isdigit": func(_ *Interp, self string, _ []string) py.Value {
			return self != "" && strings.Trim(self, "0123456789") == ""
		},
		"strip":        trim(strings.Trim),
		"lstrip":       trim(strings.TrimLeft),
		"rstrip":       trim(strings.TrimRight),
		"removeprefix": func(_ *Interp, self string, args []string) py.Value { return strings.TrimPrefix(self, args[0]) },
		"removesuffix": func(_ *Interp, self string, args []string) py.Value { return strings.TrimSuffix(self, args[0]) },
		"find":         func(_ *Interp, self string, args []string) py.Value { return int64(strings.Index(self, args[0])) },
		"rfind":        func(_ *Interp, self string, args []string) py.Value { return int64(strings.LastIndex(self, args[0])) },
		"count":        func(_ *Interp, self string, args []string) py.Value { return int64(strings.Count(self, args[0])) },
		"split":        func(in *Interp, self string, args []string) py.Value { return in.split(self, args, false) },
		"rsplit":       func(in *Interp, self string, args []string) py.Value { return in.split(self, args, true) },
		"replace": func(in *Interp, self string, args []string) py.Value {
			if len(self)*(len(args[1])+1) > 64*maxText {
				return in.Derived()
			}
			return strings.ReplaceAll(self, args[0], args[1])
		},
		"partition": func(in *Interp, self string, args []string) py.Value {
			before, after, found := strings.Cut(self, args[0])
			if !found {
				return in.Tuple(self, "", "")
			}
			return in.Tuple(before, args[0], after)
		},
		"rpartition": func(in *Interp, self string, args []string) py.Value {
			at := strings.LastIndex(self, args[0])
			if at < 0 {
				return in.Tuple("", "", self)
			}
			return in.Tuple(self[:at], args[0], self[at+len(args[0]):])
		},
	}
}

func capitalize(text string) string {
	if text == "" {
		return text
	}
	return strings.ToUpper(text[:1]) + strings.ToLower(text[1:])
}

func title(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

func (in *Interp) split(text string, args []string, fromRight bool) py.Value {
	separator := args[0]
	parts := strings.Fields(text)
	if separator != "" {
		parts = strings.Split(text, separator)
	}
	if limit, err := strconv.Atoi(args[1]); err == nil && limit >= 0 && limit < len(parts) {
		if cut := len(parts) - limit; fromRight {
			parts = append([]string{strings.Join(parts[:cut], separator)}, parts[cut:]...)
		} else {
			parts = append(parts[:limit:limit], strings.Join(parts[limit:], separator))
		}
	}
	list := in.NewList(py.ListKind)
	for _, part := range parts {
		list.Add(guard.True, part)
	}
	return list
}

func (in *Interp) join(args py.Args) py.Value {
	const maxParts = 16
	list := in.ToList(args.At(1))
	live := in.Live(list)
	if list.Sampled || len(live) > maxParts || !py.AllCertain(live) {
		return in.Derived()
	}
	var parts []py.Value
	for i, item := range live {
		if i > 0 {
			parts = append(parts, args.At(0))
		}
		parts = append(parts, item.Value)
	}
	return in.concatenate(parts)
}

func (in *Interp) affix(args py.Args, has func(text, affix string) bool) py.Value {
	return in.Bool(in.Where(in.Expand(args.At(0)), func(self py.Value) guard.Guard {
		return in.anyClass(args.At(1), func(affix py.Value) guard.Guard {
			text, textKnown := self.(string)
			if part, ok := in.Concrete(affix).(string); ok && textKnown {
				return guard.Of(has(text, part))
			}
			if symbol, ok := self.(*py.Symbol); ok && symbol.Prefix != "" {
				if part, ok := in.Concrete(affix).(string); ok && has(symbol.Prefix+"\x00"+symbol.Suffix, part) {
					return guard.True
				}
			}
			return in.Atom(guard.Opaque, "affix", self, affix)
		})
	}))
}
