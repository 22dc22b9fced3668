package engine

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/source"
)

// editedProject is a project with one fix in it, as its trial has it. The project below may be edited too.
type editedProject struct {
	source.Project
	earlier *editedProject
	// edits are sorted, and lie in the files of the project below.
	edits []finding.Edit
	files map[string]*source.File
}

// withFix returns an engine for the project with a fix applied, or nil if the fix's edits overlap.
func (e *Engine) withFix(fix finding.Fix) *Engine {
	edited := &editedProject{Project: e.index.Project, earlier: e.edited, edits: slices.Clone(fix.Edits), files: map[string]*source.File{}}
	for i, edit := range edited.edits {
		edited.edits[i].Text = cmp.Or(edit.Probed, edit.Text)
	}
	slices.SortStableFunc(edited.edits, finding.CompareEdits)
	for rest := edited.edits; len(rest) > 0; {
		var text strings.Builder
		file, done := rest[0].At.File, 0
		for ; len(rest) > 0 && rest[0].At.File == file; rest = rest[1:] {
			if rest[0].At.Start < done {
				return nil
			}
			text.WriteString(file.Text[done:rest[0].At.Start] + rest[0].Text)
			done = rest[0].At.End
		}
		edited.files[file.Path] = source.NewFile(file.Path, text.String()+file.Text[done:])
	}
	return &Engine{index: project.Open(edited, e.options.Src, e.index), options: e.options, edited: edited}
}

// Read implements source.Project.
func (p *editedProject) Read(path string) (*source.File, error) {
	if file := p.files[path]; file != nil {
		return file, nil
	}
	return p.Project.Read(path)
}

// origin gives where a span starts in the user's code. New text is placed where it was put. The project may be nil.
func (p *editedProject) origin(at source.Span) analysis.Spot {
	if at.File == nil {
		return analysis.Spot{}
	}
	spot := analysis.Spot{Path: at.File.Path, Offset: at.Start}
	for ; p != nil; p = p.earlier {
		spot.Offset = p.before(spot)
	}
	return spot
}

// before takes an offset back through this fix's edits.
func (p *editedProject) before(spot analysis.Spot) int {
	offset := spot.Offset
	for _, edit := range p.edits {
		if edit.At.File.Path != spot.Path {
			continue
		}
		if offset < edit.At.Start+len(edit.Text) {
			return min(offset, edit.At.Start)
		}
		offset += edit.At.End - edit.At.Start - len(edit.Text)
	}
	return offset
}

// counterpart finds a root of the user's code in the edited project.
func (e *Engine) counterpart(r plan.Root) (plan.Root, bool) {
	original := r
	if r.File = e.index.File(r.File.Path); r.File == nil || r.Function == nil {
		return r, r.File != nil
	}
	for _, r.Function = range r.File.Functions() {
		if e.edited.origin(r.Function.In(r.File.File)).Offset == int(original.Function.Start) {
			return r, true
		}
	}
	return r, false
}
