package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

func (in *Interp) testedAt() source.Span {
	if f := in.frame; !f.isLibrary && f.node != nil {
		return f.node.Extent().In(f.module.Syntax.File)
	}
	return in.frame.caller.Span()
}

func (in *Interp) symbolAttr(s *py.Symbol, name string) py.Value {
	if s.Path != "" {
		return in.external(s.Path, name)
	}
	var stored py.Value
	if s.Attrs != nil {
		stored = s.Attrs.Stored(name)
	}
	return in.OrElse(stored, func() py.Value {
		if known := in.Library.Attr(s, name); known != nil {
			return known
		}
		return in.Member(s, name)
	})
}

func (in *Interp) setSymbolAttr(s *py.Symbol, name string, value py.Value) {
	if in.Library.SetAttr(s, name, value) {
		return
	}
	if s.Path != "" {
		for _, alternative := range in.Alternatives(value) {
			if function := projectFunction(alternative.Value); function != nil {
				in.Patches = append(in.Patches, Patch{in.Here(), name, function})
			}
		}
		return
	}
	if s.Attrs == nil {
		s.Attrs = &py.Dict{Birth: py.Birth{Guard: guard.True}}
	}
	in.Put(s.Attrs, name, value)
}

// callUnknown calls something that cannot be followed.
func (in *Interp) callUnknown(callee *py.Symbol, args py.Args) py.Value {
	if definition := in.resolveByKey(callee); definition != nil {
		return in.Call(definition, args)
	}
	if callee.Parent != nil {
		return in.callSymbolMethod(callee.Parent, callee.Name, args)
	}
	return in.callOpaque(callee, args)
}

func (in *Interp) callSymbolMethod(receiver *py.Symbol, name string, args py.Args) py.Value {
	if result := in.Library.CallMethod(receiver, name, args); result != nil {
		return result
	}
	if key, ok := args.At(0).(string); ok && name == "get" {
		return in.Part(receiver, key)
	}
	if result := in.resolveByName(receiver, name, args); result != nil {
		return result
	}
	return in.callOpaque(in.Member(receiver, name), args)
}

func (in *Interp) callOpaque(callee *py.Symbol, args py.Args) py.Value {
	loss := in.LossOfCall(callee)
	args = in.consumed(args)
	result := in.Library.CallUnknown(callee, args)
	values := args.Values()
	// Installed libraries leave their arguments alone; the project's own lost code may not.
	if !py.IsInstalled(callee) {
		for _, value := range values {
			in.escape(value)
		}
	}
	if result == nil {
		unknown := in.Derived(append(values, callee)...)
		unknown.NotNone, unknown.Foreign = isCapitalized(callee.Name), py.IsInstalled(callee)
		unknown.PerRank, unknown.Origin = false, nil // the call may reduce, or compute anything
		result = unknown
	}
	if symbol, ok := result.(*py.Symbol); ok {
		symbol.Loss, symbol.Called = loss, true
	}
	return result
}

// LossOfCall says why a call cannot be followed, and notes it for the coverage.
func (in *Interp) LossOfCall(callee *py.Symbol) *precision.Loss {
	loss := callee.Loss
	if loss == nil {
		if path := py.InstalledName(callee); path != "" {
			loss = in.Lost(precision.Unmodelled, path).Loss
		} else {
			loss = in.Lost(precision.UnknownCallee, "").Loss
		}
	}
	if at := in.Here(); at != nil && in.Unfollowed[at.Node] == nil && callee.Path == "" {
		in.Unfollowed[at.Node] = &UnfollowedCall{At: at, Loss: loss}
	}
	return loss
}

// consumed runs the generator expressions among the arguments of an unknown callee, as that is bound to.
func (in *Interp) consumed(args py.Args) py.Args {
	for i, value := range args.Positional {
		if g, lazy := value.(*Generator); lazy && g.body != nil {
			args.Positional = slices.Clone(args.Positional)
			args.Positional[i] = in.ToList(g)
		}
	}
	return args
}

func (in *Interp) escape(value py.Value) {
	in.Each(value, func(value py.Value) {
		if list, ok := value.(*py.List); ok && list.Kind == py.ListKind && list.Birth.Clock < in.passBegan {
			in.Forget(list)
		} else if ok && list.Kind == py.ListKind && len(list.Items) == 0 {
			in.MayGrow(list)
		}
		in.Library.Escape(value)
	})
}

// Patch is an assignment of one of the project's functions to an attribute of something installed.
type Patch struct {
	At       *site.Site
	Name     string
	Function *syntax.Function
}

// UnfollowedCall is a call of something unknown, which may be the project's own code.
type UnfollowedCall struct {
	At   *site.Site
	Loss *precision.Loss
}
