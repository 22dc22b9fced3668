package engine

import (
	"path"

	"gradvet/internal/analysis"
	"gradvet/internal/plan"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// start runs a root, and says in the context what it had to make up.
func (m machine) start(r plan.Root, context *analysis.Root) {
	in := m.in
	if r.Kind == plan.Script {
		if r.Launch != nil {
			in.AddSearchPath(r.Launch.Dir)
		}
		in.AddSearchPath(path.Dir(r.File.Path))
		in.RunScript(r.File.Path)
		return
	}

	module, definition := in.ProjectModule(r.File.Path), r.Function
	if definition.Class == nil {
		callee := in.Attr(module, definition.Name)
		m.world.Midway(r.Trains)
		m.callTwice(callee, r, context)
		return
	}
	class, ok := in.Plain(in.Attr(module, definition.Class.Target.ID)).(*eval.Class)
	if !ok || r.Kind == plan.Module && !m.world.Modules.IsModule(class) {
		return
	}
	m.world.Midway(true)
	object := in.Call(class, m.arguments(class, nil, nil))
	m.world.Midway(r.Trains)
	switch {
	case r.Kind == plan.Module:
		context.IsModule = true
		context.Assumes = "`" + class.Name + "` is trained through its output; no script was seen to do so"
		method, input := in.Attr(object, definition.Name), m.world.Modules.InputFor(object)
		if definition.Name != "forward" {
			object = method
		}
		m.drive("train_module", object, m.argumentMaker(method, definition, input))
	case r.Kind == plan.Hook && m.derives(class, "lightning.LightningModule"):
		m.drive("fit_lightning_module", object)
	case r.Kind == plan.Hook && m.derives(class, "transformers.Trainer"):
		m.drive("run_trainer", object)
	default:
		context.OnMadeUpObject = true
		m.callTwice(in.Attr(object, definition.Name), r, context)
	}
}

func (m machine) derives(class *eval.Class, dotted string) bool {
	base, _ := m.in.Installed(dotted).(*eval.Class)
	return class.Is(base)
}

func (m machine) drive(driver string, args ...eval.Value) {
	m.in.Call(m.in.Installed("_roots."+driver), eval.Positional(args...))
}

// callTwice shows what a call leaves behind for the next. A function without arguments is a program of its own.
func (m machine) callTwice(callee eval.Value, r plan.Root, context *analysis.Root) {
	context.Assumes = "`" + r.Function.Name + "` is called as its defaults suggest; no script was seen to reach it"
	if r.Function.Class == nil || !r.Trains {
		m.in.Call(callee, m.arguments(callee, r.Function, nil))
		return
	}
	m.drive("call_twice", callee, m.argumentMaker(callee, r.Function, nil))
}

// argumentMaker gives a driver new unknowns for each call, and the same settings.
func (m machine) argumentMaker(callee eval.Value, definition *syntax.Function, first func() eval.Value) eval.Value {
	settings := m.arguments(callee, definition, nil).Keywords
	return &eval.Native{Name: "arguments", Run: func(in *eval.Interp, _ eval.Args) eval.Value {
		keywords := in.NewDict()
		for _, keyword := range settings {
			in.Put(keywords, keyword.Name, keyword.Value)
		}
		return in.Tuple(in.Tuple(m.arguments(callee, definition, first).Positional...), keywords)
	}}
}

// arguments makes up a call: unknowns for what is required, and for each default a setting, since it is the code's own flag.
func (m machine) arguments(callee eval.Value, definition *syntax.Function, first func() eval.Value) (args eval.Args) {
	function, bound := eval.Underlying(m.in.Plain(callee))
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
			offered := m.in.Offer(eval.Setting{Name: param.Name, Shipped: function.Default(i), At: at.Span()})
			args.Keywords = append(args.Keywords, eval.Keyword{Name: param.Name, Value: offered})
		}
	}
	return args
}

func isFlag(value eval.Value) bool {
	switch value.(type) {
	case bool, string:
		return true
	}
	return false
}
