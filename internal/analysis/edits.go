package analysis

import (
	"strings"

	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Fix makes a list of one fix, or none if there are no edits.
func Fix(title string, safe bool, edits []finding.Edit) []finding.Fix {
	if len(edits) == 0 {
		return nil
	}
	return []finding.Fix{{Title: title, Safe: safe, Edits: edits}}
}

// Insert is an edit that adds text at an offset.
func Insert(file *source.File, offset int32, text string) finding.Edit {
	return finding.Edit{At: source.Span{File: file, Start: int(offset), End: int(offset)}, Text: text}
}

// CallAt returns the call at a site if its callee's name ends with one of the names, or nil.
func CallAt(at *site.Site, names ...string) *syntax.Call {
	if at == nil {
		return nil
	}
	call, ok := at.Node.(*syntax.Call)
	if !ok {
		return nil
	}
	callee := call.Callee.Extent().In(at.File).Text()
	for _, name := range names {
		if strings.HasSuffix(callee, name) {
			return call
		}
	}
	return nil
}

// SetKeyword gives a call's keyword argument a value. It returns nothing for a nil call, and where ** may set the keyword too.
func SetKeyword(at *site.Site, call *syntax.Call, name, value string) []finding.Edit {
	if call == nil {
		return nil
	}
	for _, arg := range call.Args {
		if arg.Keyword == name {
			return []finding.Edit{{At: arg.Value.Extent().In(at.File), Text: value}}
		}
	}
	if len(call.Args) == 0 {
		return []finding.Edit{Insert(at.File, call.End-1, name+"="+value)}
	}
	for _, arg := range call.Args {
		if _, bare := arg.Value.(*syntax.Comprehension); bare || arg.Stars == 2 {
			return nil
		}
	}
	return []finding.Edit{Insert(at.File, call.Args[len(call.Args)-1].End, ", "+name+"="+value)}
}

// CallMethod turns an expression into expression.method().
func CallMethod(file *source.File, e syntax.Expr, method string) []finding.Edit {
	extent := e.Extent()
	switch e.(type) {
	case *syntax.Name, *syntax.Attribute, *syntax.Call, *syntax.Subscript:
		return []finding.Edit{Insert(file, extent.End, "."+method+"()")}
	}
	return []finding.Edit{Insert(file, extent.Start, "("), Insert(file, extent.End, ")."+method+"()")}
}

// Indent returns the white space before a statement, if the statement starts its line.
func Indent(file *source.File, statement syntax.Stmt) (string, bool) {
	start := int(statement.Extent().Start)
	before := file.Text[strings.LastIndexByte(file.Text[:start], '\n')+1 : start]
	return before, strings.TrimLeft(before, " \t") == ""
}

// LineBefore adds a statement before the one at a site.
func LineBefore(at *site.Site, line string) []finding.Edit {
	indent, ok := Indent(at.File, at.Stmt)
	if !ok {
		return nil
	}
	return []finding.Edit{Insert(at.File, at.Stmt.Extent().Start, line+"\n"+indent)}
}

// LineAfter adds a statement after the simple statement at a site.
func LineAfter(at *site.Site, line string) []finding.Edit {
	indent, ok := Indent(at.File, at.Stmt)
	end := int(at.Stmt.Extent().End)
	rest, _, _ := strings.Cut(at.File.Text[end:], "\n")
	if trimmed := strings.TrimSpace(rest); !ok || !IsSimple(at.Stmt) || trimmed != "" && trimmed[0] != '#' {
		return nil
	}
	return []finding.Edit{Insert(at.File, int32(end+len(rest)), "\n"+indent+line)}
}

// IsSimple reports whether a statement is an expression or an assignment.
func IsSimple(statement syntax.Stmt) bool {
	switch statement.(type) {
	case *syntax.ExprStmt, *syntax.Assign, *syntax.AugAssign:
		return true
	}
	return false
}

// ImportsTorch reports whether a file binds the name torch at its top level.
func ImportsTorch(file *source.File) bool {
	for line := range strings.Lines(file.Text) {
		if module, ok := strings.CutPrefix(strings.TrimRight(line, " \n"), "import torch"); ok {
			if module == "" || module[0] == '.' && !strings.Contains(module, " as ") {
				return true
			}
		}
	}
	return false
}
