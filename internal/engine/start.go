package engine

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// start runs a root, and says in the context what it had to make up.
func (m machine) start(r plan.Root, context *analysis.Root) {
	in := m.in
	if r.Kind == plan.Script {
		m.runScript(r)
		return
	}

	module, definition := in.ProjectModule(r.File.Path), r.Function
	if definition.Class == nil {
		callee := in.Attr(module, definition.Name)
		m.world.StartMidProgram(r.Trains)
		m.callTwice(callee, r, context)
		return
	}
	class, ok := in.Plain(in.Attr(module, definition.Class.Target.ID)).(*py.Class)
	if !ok || r.Kind == plan.Module && !m.world.Modules.IsModule(class) {
		return
	}
	m.world.StartMidProgram(true)
	object := in.Call(class, m.arguments(class, nil, nil))
	m.world.StartMidProgram(r.Trains)
	switch {
	case r.Kind == plan.Module:
		context.IsModule = true
		context.Assumes = "`" + class.Name + "` is trained through its output; no script was seen to do so"
		method, input := in.Attr(object, definition.Name), m.world.Modules.InputFor(object)
		if definition.Name != "forward" {
			object = method
		}
		arguments := m.argumentMaker(method, r, input)
		if r.State.Parameter == "" {
			m.drive("train_module", object, arguments)
			return
		}
		context.Assumes = "`" + class.Name + "` gets the `" + r.State.Parameter + "` that it returned, and is trained through both calls; no script was seen to do so"
		m.drive("train_unrolled", object, arguments, int64(r.State.Position))
	case r.Kind == plan.Hook && m.derives(class, "lightning.LightningModule"):
		m.drive("fit_lightning_module", object)
	case r.Kind == plan.Hook && m.derives(class, "transformers.Trainer"):
		m.drive("run_trainer", object)
	default:
		context.OnMadeUpObject = true
		m.callTwice(in.Attr(object, definition.Name), r, context)
	}
}

func (m machine) runScript(r plan.Root) {
	in := m.in
	if r.Launch != nil {
		in.AddSearchPath(r.Launch.Dir)
	}
	if r.Launched {
		in.Assumptions = append(in.Assumptions, "the code of `"+r.File.Path+"` is run as a script")
	}
	if r.Entry() == "" {
		in.AddSearchPath(path.Dir(r.File.Path))
		in.RunScript(r.File.Path)
		return
	}
	var entry py.Value = in.RunModule(r.File.Path)
	for name := range strings.SplitSeq(r.Entry(), ".") {
		entry = in.Attr(entry, name)
	}
	in.Call(entry, py.Args{})
}

func (m machine) derives(class *py.Class, dotted string) bool {
	base, _ := m.in.Installed(dotted).(*py.Class)
	return class.Is(base)
}

func (m machine) drive(driver string, args ...py.Value) {
	m.in.Call(m.in.Installed("_roots."+driver), py.Positional(args...))
}

// callTwice shows what a call leaves behind for the next. A function without arguments is a program of its own.
func (m machine) callTwice(callee py.Value, r plan.Root, context *analysis.Root) {
	context.Assumes = "`" + r.Function.Name + "` is called as its defaults suggest; no script was seen to reach it"
	if r.Function.Class == nil || !r.Trains {
		m.in.Call(callee, m.arguments(callee, r.Function, nil))
		return
	}
	m.drive("call_twice", callee, m.argumentMaker(callee, r, nil))
}

// argumentMaker gives a driver new unknowns for each call, and the same settings. The driver may pass it the root's state.
func (m machine) argumentMaker(callee py.Value, r plan.Root, first func() py.Value) py.Value {
	settings := m.arguments(callee, r.Function, nil).Keywords
	optional := r.OptionalTensors()
	for i := range r.Function.Params {
		if param := &r.Function.Params[i]; param.Kind != syntax.PositionalOnly && slices.Contains(optional, param.Name) {
			offered := m.in.Offer(py.Setting{Name: param.Name, Shipped: py.None, At: param.In(r.File.File)})
			settings = append(settings, py.Keyword{Name: param.Name, Value: offered})
		}
	}
	return &eval.Native{Name: "arguments", Run: func(in *eval.Interp, state py.Args) py.Value {
		positional, keywords := m.arguments(callee, r.Function, first).Positional, in.NewDict()
		for _, keyword := range settings {
			in.Put(keywords, keyword.Name, keyword.Value)
		}
		if len(state.Positional) > 0 {
			afterSelf := slices.IndexFunc(r.Function.Params[1:], func(param syntax.Param) bool { return param.Name == r.State.Parameter })
			if afterSelf < len(positional) {
				positional[afterSelf] = state.At(0)
			} else {
				in.Put(keywords, r.State.Parameter, state.At(0))
			}
		}
		return in.Tuple(in.Tuple(positional...), keywords)
	}}
}

// arguments makes up a call: unknowns for what is required, and for each default a setting, since it is the code's own flag.
func (m machine) arguments(callee py.Value, definition *syntax.Function, first func() py.Value) (args py.Args) {
	function, bound := py.Underlying(m.in.Plain(callee))
	if function == nil || function.Module.IsModel || definition != nil && function.Syntax != definition {
		// Behind a decorator the defaults cannot be seen.
		if function = nil; definition == nil {
			return args
		}
	} else {
		definition = function.Syntax
	}
	for i := bound; i < len(definition.Params); i++ {
		switch param := &definition.Params[i]; {
		case param.Kind >= syntax.StarArgs:
		case param.Default == nil && param.Kind != syntax.KeywordOnly:
			if i == bound && first != nil {
				args.Positional = append(args.Positional, first())
			} else {
				args.Positional = append(args.Positional, m.in.Unknown())
			}
		case function != nil && param.Kind != syntax.PositionalOnly && isFlag(function.Default(i)):
			at := &site.Site{File: function.Module.Syntax.File, Node: param}
			offered := m.in.Offer(py.Setting{Name: param.Name, Shipped: function.Default(i), At: at.Span()})
			args.Keywords = append(args.Keywords, py.Keyword{Name: param.Name, Value: offered})
		}
	}
	return args
}

func isFlag(value py.Value) bool {
	switch value.(type) {
	case bool, string:
		return true
	}
	return false
}
