package plan

import (
	"slices"

	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// viewMethods may return a tensor that shares its storage with their own.
var viewMethods = []string{"view", "view_as", "reshape", "flatten", "squeeze", "unsqueeze", "transpose", "permute", "contiguous", "detach", "float", "to"}

// variableUnder returns the local variable of which an expression may be an alias, or "".
func variableUnder(e syntax.Expr) string {
	switch e := withoutIndex(e).(type) {
	case *syntax.Name:
		if e.Scope == syntax.Local {
			return e.ID
		}
	case *syntax.Call:
		if method, ok := e.Callee.(*syntax.Attribute); ok && slices.Contains(viewMethods, method.Name) {
			return variableUnder(method.Object)
		}
	}
	return ""
}

// overwrittenParameters lists the parameters of forward whose arguments it may change in place: itself,
// or by passing them to one of the layers that are named. It follows plain aliases, in source order.
func (m *module) overwrittenParameters(layers []string) (names []string) {
	aliases := map[string]string{}
	for _, param := range m.forward.Params[1:] {
		aliases[param.Name] = param.Name
	}
	for _, statement := range m.forward.Code().Body {
		var rebound []string
		inspectRun(statement, func(node syntax.Node) {
			objects := written(node)
			if call, ok := node.(*syntax.Call); ok && len(call.Args) > 0 && (isInPlaceCall(call) || slices.Contains(layers, ownAttribute(call.Callee))) {
				objects = append(objects, call.Args[0].Value)
			}
			for _, object := range objects {
				if param := aliases[variableUnder(object)]; param != "" && !slices.Contains(names, param) {
					names = append(names, param)
				}
			}
			for _, target := range assigned(node) {
				name, isName := target.(*syntax.Name)
				if !isName {
					continue
				}
				// An alias may be made on any path, but is lost only on all.
				if param := aliases[variableUnder(node.(*syntax.Assign).Value)]; param != "" {
					aliases[name.ID] = param
				} else if node == statement {
					rebound = append(rebound, name.ID)
				}
			}
		})
		for _, name := range rebound {
			delete(aliases, name)
		}
	}
	return names
}

// isInPlaceCall recognises inplace=True.
func isInPlaceCall(call *syntax.Call) bool {
	return slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool {
		constant, ok := arg.Value.(*syntax.Constant)
		return arg.Keyword == "inplace" && ok && constant.Value == true
	})
}

// layersWhere lists the attributes to which the constructor assigns a layer that passes a test, alone or first in a Sequential.
func (m *module) layersWhere(test func(*syntax.Call) bool) (layers []string) {
	inspectBody(m.constructor, func(node syntax.Node) {
		for _, target := range assigned(node) {
			call, _ := node.(*syntax.Assign).Value.(*syntax.Call)
			if call != nil && summary.LastName(call.Callee) == "Sequential" && len(call.Args) > 0 {
				call, _ = call.Args[0].Value.(*syntax.Call)
			}
			if name := ownAttribute(target); name != "" && call != nil && test(call) {
				layers = append(layers, name)
			}
		}
	})
	return layers
}

// state finds a parameter of forward that it overwrites and returns, as a recurrent cell does its state.
func (m *module) state() State {
	overwritten := m.overwrittenParameters(nil)
	for _, statement := range m.forward.Code().Body {
		last, ok := statement.(*syntax.Return)
		if !ok {
			continue
		}
		items, position := []syntax.Expr{last.Value}, func(int) int { return -1 }
		if tuple, ok := last.Value.(*syntax.Sequence); ok {
			items, position = tuple.Items, func(i int) int { return i }
		}
		for i, item := range items {
			if name, ok := item.(*syntax.Name); ok && slices.Contains(overwritten, name.ID) && name.ID != m.forward.Params[1].Name {
				return State{Parameter: name.ID, Position: position(i)}
			}
		}
	}
	return State{}
}

// OptionalTensors lists the parameters of a module's method that are None by default, and that take part in a write in place or decide on one.
func (r Root) OptionalTensors() (names []string) {
	// A test's stand-in for a module is never trained, whatever it is given.
	if r.Kind != Module || source.IsTest(r.File.Path) {
		return nil
	}
	for _, param := range r.Function.Params {
		if constant, ok := param.Default.(*syntax.Constant); ok && constant.Value == nil && param.Name != r.State.Parameter {
			names = append(names, param.Name)
		}
	}
	if len(names) == 0 || !writesInPlace(r.Function) {
		return nil
	}
	involved := variablesOfWrites(r.Function)
	return slices.DeleteFunc(names, func(name string) bool { return !involved[name] })
}

// variablesOfWrites finds the variables in a function's writes in place and in the headers around them, and those that they are assigned from.
func variablesOfWrites(function *syntax.Function) map[string]bool {
	involved := map[string]bool{}
	involve := func(e syntax.Node) {
		inspectRun(e, func(node syntax.Node) {
			if name, ok := node.(*syntax.Name); ok {
				involved[name.ID] = true
			}
		})
	}
	var writes []syntax.Range
	inspectBody(function, func(node syntax.Node) {
		if len(written(node)) > 0 {
			writes = append(writes, node.Extent())
			involve(node)
		}
	})
	holdsWrite := func(node syntax.Node) bool {
		return slices.ContainsFunc(writes, func(write syntax.Range) bool {
			return node.Extent().Start <= write.Start && write.End <= node.Extent().End
		})
	}
	inspectBody(function, func(node syntax.Node) {
		if branch, ok := node.(*syntax.If); ok && holdsWrite(branch) {
			involve(branch.Test)
		} else if loop, ok := node.(*syntax.For); ok && holdsWrite(loop) {
			involve(loop.Iterable)
		}
	})
	// A test is often given a name first.
	inspectBody(function, func(node syntax.Node) {
		if assign, ok := node.(*syntax.Assign); ok && involved[summary.LastName(assign.Targets[0])] {
			switch assign.Value.(type) {
			case *syntax.Compare, *syntax.Logical:
				involve(assign.Value)
			}
		}
	})
	return involved
}
