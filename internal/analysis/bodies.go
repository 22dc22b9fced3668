package analysis

import (
	"slices"

	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// bodies holds the top-level statements of the files that a fix had to read as a whole.
type bodies map[*source.File][]syntax.Stmt

func (b bodies) topLevel(file *source.File) []syntax.Stmt {
	if _, known := b[file]; !known {
		if module, err := syntax.ParseLazily(file); err == nil {
			b[file] = module.Body
		}
	}
	return b[file]
}

func (b bodies) around(at *site.Site) []syntax.Stmt {
	if at.Function != nil {
		return at.Function.Code().Body
	}
	return b.topLevel(at.File)
}

// NoteSearch must come before a look at a function that may not have run, so that an edit of its file reruns the root.
func (p *Pass) NoteSearch(file *source.File) {
	if p.Searched != nil {
		p.Searched[file.Path] = true
	}
}

// InspectFile visits all the code of a file, whether it ran or not.
func (p *Pass) InspectFile(file *source.File, visit func(syntax.Node) bool) {
	p.NoteSearch(file)
	for _, statement := range p.bodies.topLevel(file) {
		syntax.Inspect(statement, visit)
	}
}

// FileContains reports whether any code of a file is wanted, whether it ran or not.
func (p *Pass) FileContains(file *source.File, wanted func(syntax.Node) bool) bool {
	p.NoteSearch(file)
	return slices.ContainsFunc(p.bodies.topLevel(file), func(statement syntax.Stmt) bool { return syntax.Contains(statement, wanted) })
}
