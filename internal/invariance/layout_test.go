package invariance

import (
	"maps"
	"strings"
	"testing"

	"gradvet/internal/python/syntax"
)

// eachModule rewrites the Python files that parse, by the edits that a function gives for each.
func eachModule(t *testing.T, program files, editsOf func(*syntax.Module) []edit) files {
	rewritten := maps.Clone(program)
	for _, module := range modules(t, program) {
		rewritten[module.File.Path] = applyEdits(module.File.Text, editsOf(module))
	}
	return rewritten
}

// relayout changes all that Python ignores at once.
func relayout(t *testing.T, program files) files {
	for _, editsOf := range []func(*syntax.Module) []edit{annotate, respace, comment} {
		program = eachModule(t, program, editsOf)
	}
	return program
}

// bait is what a search of raw text would take for code.
const bait = "self.h = None; x += 1; x[i]; setattr(; loss.backward(); optimizer.step(); import *; torch; __main__; def forward(; yield; register"

// comment follows each line with the bait, and with the line's own code.
func comment(module *syntax.Module) (edits []edit) {
	for _, line := range syntax.LogicalLines(module.File) {
		code, _, _ := strings.Cut(line.In(module.File).Text(), "\n")
		edits = append(edits, insertion(line.End, "  # "+bait+"\n#"+code))
	}
	return edits
}

// respace takes the spaces from around assignments, and puts some before brackets and dots.
func respace(module *syntax.Module) (edits []edit) {
	text := module.File.Text
	squeeze := func(left, right syntax.Node) {
		gap := syntax.Range{Start: left.Extent().End, End: right.Extent().Start}
		if between := text[gap.Start:gap.End]; !strings.ContainsAny(between, "\n#") {
			edits = append(edits, edit{gap, strings.ReplaceAll(between, " ", "")})
		}
	}
	widen := func(left syntax.Node) { edits = append(edits, insertion(left.Extent().End, " ")) }
	inspect(module, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Format:
			return false
		case *syntax.Assign:
			if isWritten(module, node) && node.Annotation == nil {
				squeeze(node.Targets[len(node.Targets)-1], node.Value)
			}
		case *syntax.AugAssign:
			squeeze(node.Target, node.Value)
		case *syntax.Call:
			widen(node.Callee)
		case *syntax.Subscript:
			widen(node.Object)
		case *syntax.Attribute:
			widen(node.Object)
		case *syntax.FunctionDef:
			widen(node.Target)
		}
		return true
	})
	return edits
}

// isWritten tells an assignment of the source from one that stands for a match statement.
func isWritten(module *syntax.Module, assign *syntax.Assign) bool {
	if assign.Value == nil {
		return false
	}
	from, to := assign.Targets[len(assign.Targets)-1].Extent().End, assign.Value.Extent().Start
	return from < to && strings.Contains(module.File.Text[from:to], "=")
}

// annotate gives a type to every other assignment in a function. TorchScript and command lines read annotations, so their code is spared.
func annotate(module *syntax.Module) (edits []edit) {
	if strings.Contains(module.File.Text, "jit") {
		return nil
	}
	count := 0
	for _, function := range module.Functions {
		for _, statement := range function.Code().Body {
			syntax.Inspect(statement, func(node syntax.Node) bool {
				assign, ok := node.(*syntax.Assign)
				if ok && isWritten(module, assign) && assign.Annotation == nil && len(assign.Targets) == 1 && canAnnotate(assign) {
					if count++; count%2 == 1 {
						edits = append(edits, insertion(assign.Targets[0].Extent().End, ": torch.nn.Parameter[self.weight, backward]"))
					}
				}
				_, isClass := node.(*syntax.ClassDef)
				return !isClass
			})
		}
	}
	return edits
}

func canAnnotate(assign *syntax.Assign) bool {
	switch target := assign.Targets[0].(type) {
	case *syntax.Name:
		return target.Start == assign.Start && target.Scope == syntax.Local && target.Depth == 0
	case *syntax.Attribute:
		return target.Start == assign.Start
	}
	return false
}

// modulesOnly keeps a program's imports and its classes with a forward, so that only made-up callers run them.
func modulesOnly(module *syntax.Module) (edits []edit) {
	var kept strings.Builder
	last := int32(-1)
	for _, statement := range module.Body {
		code := statement.Extent().In(module.File).Text()
		_, isImport := statement.(*syntax.Import)
		if _, isClass := statement.(*syntax.ClassDef); isImport && statement.Extent().Start != last || isClass && strings.Contains(code, "def forward(") {
			kept.WriteString(code + "\n")
		}
		last = statement.Extent().Start
	}
	return []edit{{syntax.Range{End: int32(len(module.File.Text))}, kept.String()}}
}
