package project

import (
	"cmp"
	"slices"

	"gradvet/internal/python/syntax"
)

// A statement is idle if it can hardly bear on any other: it calls only plain built-ins, and binds only local names that
// nothing reads. So is a new line for as long as its name is unused, and one that prints.

var plainBuiltins = []string{
	"abs", "bool", "float", "format", "int", "isinstance", "len", "max", "min", "print", "range", "repr", "round", "str", "type",
}

// findIdle moves from Changed to Idle the functions that differ only in idle statements. It parses only those that isRun allows.
func (m *Move) findIdle(isRun func(*syntax.Function) bool) {
	before, after := m.From.Tree(), m.To.Tree()
	left, right := sections(before), sections(after)
	m.Changed = slices.DeleteFunc(m.Changed, func(function *syntax.Function) bool {
		i := slices.Index(before.Functions, function)
		isIdle := isRun(function) && m.pairAroundIdle(function, after.Functions[i], left[2*i+1], right[2*i+1])
		if isIdle {
			m.Idle = append(m.Idle, function)
		}
		return isIdle
	})
	slices.SortStableFunc(m.shifts, func(a, b shift) int { return cmp.Compare(a.End, b.End) })
}

// pairAroundIdle relates two bodies, given with their lines, if those between their common ends are idle statements.
func (m *Move) pairAroundIdle(before, after *syntax.Function, left, right []syntax.Range) bool {
	var shifts []shift
	share := func(a, b syntax.Range) bool {
		if indented(m.From, a) != indented(m.To, b) {
			return false
		}
		shifts = append(shifts, shift{a, b.Start - a.Start})
		return true
	}
	for len(left) > 0 && len(right) > 0 && share(left[0], right[0]) {
		left, right = left[1:], right[1:]
	}
	for len(left) > 0 && len(right) > 0 && share(left[len(left)-1], right[len(right)-1]) {
		left, right = left[:len(left)-1], right[:len(right)-1]
	}
	leftNodes, leftIdle := nodesAroundIdle(before, left)
	rightNodes, rightIdle := nodesAroundIdle(after, right)
	if !leftIdle || !rightIdle || !m.pair(leftNodes, rightNodes) {
		return false
	}
	m.shifts = append(m.shifts, shifts...)
	return true
}

// nodesAroundIdle lists the nodes of a function's body outside some of its lines. It fails unless each of those is idle.
func nodesAroundIdle(function *syntax.Function, lines []syntax.Range) (around []syntax.Node, ok bool) {
	bound, started := map[string]bool{}, map[int32]bool{}
	for _, node := range nodesOutside(function.Code().Body, nil) {
		at := node.Extent()
		line := slices.IndexFunc(lines, func(line syntax.Range) bool { return line.Start <= at.Start && at.Start <= line.End })
		if line < 0 {
			around = append(around, node)
			continue
		}
		targets, isIdle := idleTargets(node)
		if !isIdle {
			return nil, false
		}
		started[at.Start] = true
		for _, target := range targets {
			name, isName := target.(*syntax.Name)
			if !isName || name.Scope != syntax.Local {
				return nil, false
			}
			bound[name.ID] = true
		}
	}
	isUsed := func(node syntax.Node) bool {
		name, isName := node.(*syntax.Name)
		return isName && bound[name.ID]
	}
	// A line that starts no statement, such as `else:`, regroups others.
	return around, !slices.ContainsFunc(around, isUsed) && !slices.ContainsFunc(lines, func(line syntax.Range) bool { return !started[line.Start] })
}

// idleTargets reports whether a node may be part of an idle statement, and gives what it binds.
func idleTargets(node syntax.Node) (targets []syntax.Expr, ok bool) {
	switch node := node.(type) {
	case *syntax.Assign:
		return node.Targets, true
	case *syntax.BadStmt:
		return node.Targets, true
	case *syntax.Call:
		callee, isName := node.Callee.(*syntax.Name)
		return nil, isName && callee.Scope != syntax.Local && slices.Contains(plainBuiltins, callee.ID)
	case *syntax.ExprStmt, *syntax.Name, *syntax.Constant, *syntax.Format, *syntax.Formatted, *syntax.Attribute, *syntax.Subscript, *syntax.Slice,
		*syntax.Unary, *syntax.Binary, *syntax.Logical, *syntax.Compare, *syntax.Conditional, *syntax.Sequence, *syntax.Mapping, *syntax.BadExpr:
		return nil, true
	}
	return nil, false
}
