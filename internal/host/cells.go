package host

import (
	"slices"

	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
)

// cell is a function of a marimo notebook. Its parameters name the variables that it reads, and its last statement returns those that it defines.
type cell struct {
	function value
	reads    []string
	defines  []string
}

func (h *Host) cellOf(function value) (c cell) {
	definition, _ := py.Underlying(h.in.Plain(function))
	if c.function = function; definition == nil {
		return c
	}
	h.in.Consult(definition)
	for _, param := range definition.Syntax.Params {
		c.reads = append(c.reads, param.Name)
	}
	for _, statement := range definition.Syntax.Code().Body {
		if last, ok := statement.(*syntax.Return); ok {
			c.defines = returnedNames(last.Value)
		}
	}
	return c
}

func returnedNames(returned syntax.Expr) (names []string) {
	if tuple, ok := returned.(*syntax.Sequence); ok {
		for _, item := range tuple.Items {
			name, isName := item.(*syntax.Name)
			if !isName {
				return nil
			}
			names = append(names, name.ID)
		}
	}
	return names
}

// runCells(functions) runs each cell after those that define what it reads, and otherwise in the file's order.
func (h *Host) runCells(call args) value {
	var waiting []cell
	for _, function := range h.in.ToList(call.At(0)).Values() {
		waiting = append(waiting, h.cellOf(function))
	}
	isReady := func(c cell) bool {
		return !slices.ContainsFunc(waiting, func(other cell) bool {
			return slices.ContainsFunc(other.defines, func(name string) bool { return slices.Contains(c.reads, name) })
		})
	}
	variables := map[string]value{}
	// The cells of a cycle never run.
	for i := slices.IndexFunc(waiting, isReady); i >= 0; i = slices.IndexFunc(waiting, isReady) {
		c := waiting[i]
		waiting = slices.Delete(waiting, i, i+1)
		h.in.Spend(len(waiting))
		arguments := make([]value, len(c.reads))
		for position, name := range c.reads {
			if variables[name] == nil {
				variables[name] = h.in.Unknown()
			}
			arguments[position] = variables[name]
		}
		result := h.in.Call(c.function, py.Positional(arguments...))
		for position, name := range c.defines {
			variables[name] = h.in.Item(result, int64(position))
		}
	}
	return py.None
}
