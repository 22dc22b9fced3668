package suppress

import (
	"slices"

	"gradvet/internal/finding"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// Silence gives the edit that makes a comment silence a finding, or none if the finding is not in a Python statement.
func Silence(found finding.Finding) []finding.Edit {
	file, at := found.At.File, found.At.Start
	if !source.IsCode(file.Path) || found.Rule == Unused.Name {
		return nil
	}
	insert := func(offset int, text string) []finding.Edit {
		return []finding.Edit{{At: source.Span{File: file, Start: offset, End: offset}, Text: text}}
	}
	for _, comment := range Scan(file) {
		if !comment.WholeFile && len(comment.Rules) > 0 && comment.reaches(at) {
			return insert(comment.Rules[len(comment.Rules)-1].End, ", "+found.Rule)
		}
	}
	statements := syntax.LogicalLines(file)
	i := slices.IndexFunc(statements, func(line syntax.Range) bool { return int(line.Start) <= at && at < int(line.End) })
	if i < 0 {
		return nil
	}
	// The statement's last line is the only one that cannot end inside a string or with a backslash.
	_, end := file.Line(file.Position(int(statements[i].End)).Line)
	return insert(end, "  # gradvet: ignore["+found.Rule+"]")
}
