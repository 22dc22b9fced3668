package project

import (
	"slices"

	"gradvet/internal/python/syntax"
)

// newRoughMove relates two versions of a file by the text that they start and end with. It returns nil if either cannot be used.
func newRoughMove(from, to *File) *Move {
	before, errBefore := from.Parse()
	after, errAfter := to.Parse()
	if errBefore != nil || errAfter != nil {
		return nil
	}
	head, tail := sharedEnds(from.Text, to.Text)
	length := int32(len(from.Text))
	m := &Move{From: from, To: to, IsRough: true, nodes: map[syntax.Node]syntax.Node{}, shifts: []shift{
		{syntax.Range{End: head}, 0},
		{syntax.Range{Start: length - tail, End: length}, int32(len(to.Text)) - length},
	}}
	namesakes := map[[2]string][]*syntax.Function{}
	for _, function := range after.Functions {
		namesakes[qualifiedName(function)] = append(namesakes[qualifiedName(function)], function)
	}
	for _, function := range before.Functions {
		name, isSame := qualifiedName(function), false
		if candidates := namesakes[name]; len(candidates) > 0 {
			m.nodes[function], namesakes[name] = candidates[0], candidates[1:]
			isSame = function.In(from.File).Text() == candidates[0].In(to.File).Text() && m.pairBodies(before, function, candidates[0])
		}
		if !isSame {
			m.Changed = append(m.Changed, function)
		}
	}
	return m
}

// sharedEnds counts the bytes that two texts start with, and those of the rest that they end with.
func sharedEnds(a, b string) (head, tail int32) {
	shorter := int32(min(len(a), len(b)))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[int32(len(a))-1-tail] == b[int32(len(b))-1-tail] {
		tail++
	}
	return head, tail
}

func qualifiedName(function *syntax.Function) [2]string {
	if function.Class == nil {
		return [2]string{"", function.Name}
	}
	return [2]string{function.Class.Target.ID, function.Name}
}

// pairBodies pairs the nodes of two functions with the same text, unless they have a syntax error.
func (m *Move) pairBodies(module *syntax.Module, before, after *syntax.Function) bool {
	left := nodesOutside(before.Code().Body, nil)
	if slices.ContainsFunc(module.Damage(), func(damage syntax.Damage) bool { return isInBody(before, damage) }) {
		return false
	}
	return m.pair(left, nodesOutside(after.Code().Body, nil))
}
