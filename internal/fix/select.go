package fix

import (
	"slices"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// Choice is a finding and the fix to apply to it.
type Choice struct {
	Finding check.Finding
	Fix     finding.Fix
}

// Best gives a finding's first fix that is allowed and edits checked files alone.
func Best(result *check.Result, found check.Finding, unsafe bool) (finding.Fix, bool) {
	for _, fix := range found.Fixes {
		editsUnchecked := slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return result.Checked[edit.At.File.Abs] == "" })
		if (fix.Safe || unsafe) && len(fix.Edits) > 0 && !editsUnchecked {
			return fix, true
		}
	}
	return finding.Fix{}, false
}

// Merge takes each choice whose edits clash with none taken before, and gives their edits sorted and without repeats.
func Merge(choices []Choice) (taken []Choice, edits []finding.Edit) {
	for _, choice := range choices {
		fresh := slices.DeleteFunc(slices.Clone(choice.Fix.Edits), func(edit finding.Edit) bool { return slices.Contains(edits, edit) })
		if !slices.ContainsFunc(fresh, func(edit finding.Edit) bool { return clashes(edit, edits) }) {
			taken, edits = append(taken, choice), append(edits, fresh...)
		}
	}
	slices.SortStableFunc(edits, finding.CompareEdits)
	return taken, edits
}

func clashes(edit finding.Edit, others []finding.Edit) bool {
	return slices.ContainsFunc(others, func(other finding.Edit) bool { return touch(edit.At, other.At) })
}

// touch counts a shared end too, because the order of two insertions at one place is not known.
func touch(a, b source.Span) bool {
	return a.File.Abs == b.File.Abs && a.Start <= b.End && b.Start <= a.End
}

// moved gives where a span lies after sorted edits. It grows to hold those that touch it.
func moved(at source.Span, edits []finding.Edit) source.Span {
	after := at
	for _, edit := range edits {
		if edit.At.File != at.File {
			continue
		}
		growth := len(edit.Text) - (edit.At.End - edit.At.Start)
		if edit.At.End < at.Start {
			after.Start += growth
		}
		if edit.At.Start <= at.End {
			after.End += growth
		}
	}
	after.End = max(after.End, after.Start)
	return after
}
