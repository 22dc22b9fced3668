package project

import (
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Move relates two versions of a file.
type Move struct {
	From, To *File
	// IsRough says that they differ in more than comments, blank lines and the bodies of functions.
	// Only functions then have counterparts, by name, and no run that read the file still holds.
	IsRough bool
	// Changed lists the outermost functions of From whose bodies differ; Idle those that do only in idle statements.
	Changed, Idle []*syntax.Function
	// shifts holds the parts of From that To has too, in order.
	shifts []shift
	nodes  map[syntax.Node]syntax.Node
}

// ChangesCode reports whether more than comments, blank lines and idle statements differ.
func (m *Move) ChangesCode() bool { return m.IsRough || len(m.Changed) > 0 }

type shift struct {
	syntax.Range
	by int32
}

// Moves holds the moves between two states of a project, by the earlier file.
type Moves map[*source.File]*Move

// MovesSince finds the edited files of which what was learnt in an earlier index, of the same layout, can be carried over.
// isRun says of a function of that index whether any run depends on its body.
func (x *Index) MovesSince(previous *Index, isRun func(*syntax.Function) bool) Moves {
	moves := Moves{}
	for _, file := range x.Files {
		if earlier := previous.File(file.Path); earlier != nil && earlier != file {
			move := newMove(earlier, file)
			if move == nil {
				move = newRoughMove(earlier, file)
			} else if len(move.Changed) > 0 {
				move.findIdle(isRun)
			}
			if move != nil {
				moves[earlier.File] = move
			}
		}
	}
	return moves
}

func newMove(from, to *File) *Move {
	before, errBefore := from.Parse()
	after, errAfter := to.Parse()
	if errBefore != nil || errAfter != nil || len(before.Functions) != len(after.Functions) {
		return nil
	}
	m := &Move{From: from, To: to, nodes: map[syntax.Node]syntax.Node{}}
	left, right := sections(before), sections(after)
	for i := range left {
		switch isBody := i%2 == 1; {
		case slices.EqualFunc(left[i], right[i], func(a, b syntax.Range) bool { return indented(from, a) == indented(to, b) }):
			for j, line := range left[i] {
				m.shifts = append(m.shifts, shift{line, right[i][j].Start - line.Start})
			}
		case isBody && len(left[i]) > 0 && len(right[i]) > 0:
			// Its end is also that of its definition, and may be that of its class.
			function := before.Functions[i/2]
			m.Changed = append(m.Changed, function)
			m.shifts = append(m.shifts, shift{syntax.Range{Start: function.End, End: function.End}, after.Functions[i/2].End - function.End})
		default:
			return nil
		}
	}
	return m.withNodes(before, after)
}

// sections splits a file's logical lines: those before the first function's body, those of that body, those up to the next, and so on.
func sections(module *syntax.Module) (all [][]syntax.Range) {
	lines := syntax.LogicalLines(module.File)
	takeBefore := func(offset int32) {
		count, _ := slices.BinarySearchFunc(lines, offset, func(line syntax.Range, offset int32) int { return int(line.Start - offset) })
		all, lines = append(all, lines[:count]), lines[count:]
	}
	for _, function := range module.Functions {
		takeBefore(function.BodyRange.Start)
		takeBefore(function.End)
	}
	return append(all, lines)
}

func indented(file *File, line syntax.Range) string {
	return file.Text[strings.LastIndexByte(file.Text[:line.Start], '\n')+1 : line.End]
}

// withNodes pairs the nodes of the two trees. A function with a syntax error counts as changed, since parsing
// it in the new tree would bring the error to light although no run may need that part. It gives up on an error elsewhere.
func (m *Move) withNodes(before, after *syntax.Module) *Move {
	// Damage is known only of what has been parsed.
	nodesOutside(before.Body, m.Changed)
	for _, damage := range before.Damage() {
		i := slices.IndexFunc(before.Functions, func(function *syntax.Function) bool { return isInBody(function, damage) })
		if i < 0 {
			return nil
		}
		if !slices.Contains(m.Changed, before.Functions[i]) {
			m.Changed = append(m.Changed, before.Functions[i])
		}
	}
	var changed []*syntax.Function
	for _, function := range m.Changed {
		changed = append(changed, after.Functions[slices.Index(before.Functions, function)])
	}
	if !m.pair(nodesOutside(before.Body, m.Changed), nodesOutside(after.Body, changed)) {
		return nil
	}
	return m
}

func isInBody(function *syntax.Function, damage syntax.Damage) bool {
	return function.BodyRange.Start <= damage.Start && damage.Start <= function.End
}

func (m *Move) pair(left, right []syntax.Node) bool {
	if len(left) != len(right) {
		return false
	}
	for i, node := range left {
		m.nodes[node] = right[i]
	}
	return true
}

// nodesOutside lists the nodes and functions of some statements, without the bodies of some functions.
func nodesOutside(statements []syntax.Stmt, skipped []*syntax.Function) (nodes []syntax.Node) {
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		nodes = append(nodes, node)
		switch node := node.(type) {
		case *syntax.Lambda:
			nodes = append(nodes, node.Function)
		case *syntax.FunctionDef:
			if nodes = append(nodes, node.Function); !slices.Contains(skipped, node.Function) {
				return true
			}
			for _, decorator := range node.Decorators {
				syntax.Inspect(decorator, visit)
			}
			for _, param := range node.Function.Params {
				syntax.Inspect(param.Default, visit)
				syntax.Inspect(param.Annotation, visit)
			}
			return false
		}
		return true
	}
	for _, statement := range statements {
		syntax.Inspect(statement, visit)
	}
	return nodes
}

// Node returns what stands for a node in the later state: the node itself, unless its file has moved.
func (moves Moves) Node(node syntax.Node) syntax.Node {
	for _, move := range moves {
		if moved := move.nodes[node]; moved != nil {
			return moved
		}
	}
	return node
}

// Span returns what stands for a span in the later state. It fails for one that starts or ends in changed text.
func (moves Moves) Span(at source.Span) (_ source.Span, ok bool) {
	move := moves[at.File]
	if move == nil {
		return at, true
	}
	start, hasStart := move.offset(at.Start)
	end, hasEnd := move.offset(at.End)
	return source.Span{File: move.To.File, Start: start, End: end}, hasStart && hasEnd
}

func (m *Move) offset(at int) (_ int, ok bool) {
	i, _ := slices.BinarySearchFunc(m.shifts, at, func(s shift, at int) int { return int(s.End) - at })
	if i == len(m.shifts) || at < int(m.shifts[i].Start) {
		return 0, false
	}
	return at + int(m.shifts[i].by), true
}
