package check

import (
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

type analysedProject struct {
	tree      *source.Tree
	inspector engine.Inspector
}

// Inspect returns a checked file as the result saw it, and what answers questions about it. It fails for any other file.
func (r *Result) Inspect(abs string) (_ *source.File, _ engine.Inspector, ok bool) {
	if _, checked := r.Checked[abs]; !checked {
		return nil, nil, false
	}
	for _, project := range r.analyses {
		if path, inside := source.Within(project.tree.Root, abs); inside && project.tree.Has(path) {
			file, err := project.tree.Read(path)
			return file, project.inspector, err == nil && project.inspector != nil
		}
	}
	return nil, nil, false
}
