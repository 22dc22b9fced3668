package host

import (
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

type (
	value = py.Value
	args  = py.Args
)

// natives are the functions of the module _host, on which the models of the standard library stand.
var natives = map[string]func(h *Host, call args) value{
	"launched": func(h *Host, _ args) value { return h.in.Bool(h.Launched()) },
	"strategy": func(h *Host, _ args) value {
		if h.Launch == nil {
			return ""
		}
		return h.Launch.Strategy
	},
	"rank":             func(h *Host, _ args) value { return h.Rank() },
	"world_size":       func(h *Host, _ args) value { return h.WorldSize() },
	"has_several_gpus": func(h *Host, _ args) value { return h.in.Bool(h.HasSeveralGPUs()) },
	"has_gpu":          func(h *Host, _ args) value { return h.in.Bool(h.HasGPU()) },
	"below": func(h *Host, call args) value {
		return h.in.Bool(h.Below(h.text(call.At(0)), h.version(call.At(1))))
	},
	"surely_below": func(h *Host, call args) value { return h.SurelyBelow(h.text(call.At(0)), h.version(call.At(1))) },
	"upgraded": func(h *Host, call args) value {
		return h.in.Bool(h.Condition(h.text(call.At(0))+" >= "+h.text(call.At(1))+" (newer than the pinned release)", ""))
	},
	"variable": (*Host).getVariable,

	"unknown": func(h *Host, _ args) value { return h.in.Unknown() },
	"is_known": func(h *Host, call args) value {
		return h.in.Bool(h.in.Where(call.At(0), func(v value) guard.Guard {
			_, unknown := v.(*py.Symbol)
			return guard.Of(!unknown)
		}))
	},
	"is_lost": func(h *Host, call args) value {
		// What a library's own class made is not the project's lost code.
		symbol, unknown := h.in.Plain(call.At(0)).(*py.Symbol)
		return unknown && !symbol.Foreign
	},
	"note_parsed":        func(h *Host, _ args) value { h.in.NoteOptionsParsed(); return py.None },
	"can_spare":          func(h *Host, _ args) value { return h.in.CanSpare() },
	"counter":            func(h *Host, _ args) value { return h.in.Counter() },
	"callers_parameters": func(h *Host, _ args) value { return h.in.CallersParameters() },
	"shipped":            func(h *Host, call args) value { return h.in.Plain(call.At(0)) },
	"copy":               func(h *Host, call args) value { return h.in.Copy(call.At(0)) },
	"deepcopy":           func(h *Host, call args) value { return h.in.DeepCopy(call.At(0), py.AsDict(call.At(1))) },
	"literal":            (*Host).literal,
	"matches":            (*Host).matches,
	"truthy":             (*Host).truthy,
	"stream":             (*Host).stream,
	"fields":             (*Host).fields,
	"declare_fields":     (*Host).declareFields,
	"field_of":           (*Host).fieldOf,
	"sample_of":          (*Host).sampleOf,
	"is_sample": func(h *Host, call args) value {
		list := py.AsList(h.in.Plain(call.At(0)))
		return list != nil && list.Sampled
	},
	"set_fields": (*Host).setFields,
	"as_context": func(h *Host, call args) value {
		h.in.Each(call.At(0), eval.MarkContext)
		return call.At(0)
	},
	"enter_later": func(h *Host, call args) value { return h.in.EnterLater(call.At(0)) },
	"is_generator": func(h *Host, call args) value {
		function, _ := py.Underlying(h.in.Plain(call.At(0)))
		if function == nil {
			return false
		}
		h.in.Consult(function)
		return function.IsGenerator()
	},
	"defines": func(h *Host, call args) value {
		return h.in.Bool(h.in.Where(call.At(0), func(object value) guard.Guard {
			instance, known := object.(*py.Instance)
			return guard.Of(known && instance.Class.Method(h.text(call.At(1))) != nil)
		}))
	},
	"keep": func(h *Host, call args) value {
		h.in.NoteKeptByLibrary(call.At(0), call.Named("named") == true)
		return call.At(0)
	},

	"run_cells":       (*Host).runCells,
	"import_module":   (*Host).importModule,
	"import_file":     (*Host).importFile,
	"annotated":       (*Host).annotated,
	"find_definition": func(h *Host, call args) value { return orNone(h.in.FindDefinition(h.text(call.At(0)))) },
	"register_commands": func(h *Host, _ args) value {
		h.in.RegisterCommands()
		return py.None
	},
	"add_search_path": func(h *Host, call args) value {
		if dir, known := h.in.Plain(call.At(0)).(string); known {
			h.addSearchPath(dir)
		}
		return py.None
	},
	"path": (*Host).pathOperation,
	"glob": (*Host).glob,

	"load":            (*Host).load,
	"offer_globals":   (*Host).offerGlobals,
	"compose":         (*Host).compose,
	"interpolate":     (*Host).interpolate,
	"drop_templates":  (*Host).dropTemplates,
	"note_change":     (*Host).noteChange,
	"bindings":        (*Host).bindings,
	"argv":            (*Host).argv,
	"parse_arguments": (*Host).parseArguments,
	"parameters_of":   (*Host).parametersOf,
	"signature":       (*Host).signature,
}

// Natives lists the dotted names of the functions of the module _host.
func Natives() (names []string) {
	for name := range natives {
		names = append(names, "_host."+name)
	}
	return names
}

// External resolves a name of the module _host or of math, or returns nil.
func (h *Host) External(dotted string) py.Value {
	if function, ok := mathFunctions[dotted]; ok {
		return &eval.Native{Name: dotted, Run: function.run}
	}
	name, ours := strings.CutPrefix(dotted, "_host.")
	function := natives[name]
	if !ours || function == nil {
		return nil
	}
	return &eval.Native{Name: dotted, Run: func(_ *eval.Interp, call args) value { return function(h, call) }}
}

func orNone(v value) value {
	if v == nil {
		return py.None
	}
	return v
}

func (h *Host) text(v value) string {
	text, _ := h.in.Plain(v).(string)
	return text
}

func (h *Host) version(v value) settings.Version {
	version, _ := settings.ParseVersion(h.text(v))
	return version
}

// getVariable(name, default) reads the environment. A variable that the program reads with a default is one of its settings.
func (h *Host) getVariable(call args) value {
	name, fallback := h.text(call.At(0)), call.At(1)
	if name == "" {
		return nil
	}
	if set := h.variable(name); set != nil || isLaunchVariable(name) {
		return h.in.OrElse(set, func() value { return fallback })
	}
	key := [2]value{name, h.in.Plain(fallback)}
	if h.offered[key] == nil {
		h.offered[key] = h.in.Offer(py.Setting{Name: "$" + name, Shipped: key[1], At: h.here()})
	}
	return h.in.Narrow(h.offered[key])
}

// literal is ast.literal_eval, for a constant.
func (h *Host) literal(call args) value {
	return h.in.Map(call.At(0), func(v value) value {
		text, known := h.in.Concrete(v).(string)
		if !known {
			return h.in.Unknown()
		}
		setting := py.Setting{Name: "the argument"}
		if option, ok := v.(*py.Option); ok {
			setting = option.Setting
		}
		return h.convert(settings.ParseScalar(text, setting.At), setting.Name, nil)
	})
}

// stream(make, identity) is an iterable of unknown length whose elements come from calling make(index).
func (h *Host) stream(call args) value {
	length := call.At(1)
	if length == nil {
		length = h.in.Derived()
	}
	return &py.Stream{Length: h.in.Plain(length), Element: func(index value) value {
		return h.in.Call(call.At(0), py.Positional(index))
	}}
}

// sampleOf(items) is a list of unknown length, for whose items these stand.
func (h *Host) sampleOf(call args) value {
	list := h.in.NewList(py.ListKind)
	for _, item := range h.in.Live(h.in.ToList(call.At(0))) {
		list.Add(item.Guard, item.Value)
	}
	list.Sampled = true
	return list
}

func (h *Host) importModule(call args) value {
	return h.in.Map(call.At(0), func(name value) value {
		dotted, known := h.in.Concrete(name).(string)
		if !known || dotted == "" {
			return h.in.Unknown()
		}
		if relative := strings.TrimLeft(dotted, "."); relative != dotted {
			parts := strings.Split(h.text(call.At(1)), ".")
			dotted = strings.Join(append(parts[:max(0, len(parts)+1-len(dotted)+len(relative))], relative), ".")
		}
		return h.in.Import(dotted)
	})
}
