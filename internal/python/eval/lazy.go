package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// postpone binds the name that a top-level statement defines to a lazy, and reports whether it did.
func (in *Interp) postpone(statement syntax.Stmt) bool {
	var name *syntax.Name
	switch s := statement.(type) {
	case *syntax.ClassDef:
		name = s.Target
	case *syntax.FunctionDef:
		name = s.Target
	case *syntax.Deferred:
		if isLarge(s) {
			name = s.Target
		}
	case *syntax.Assign:
		if len(s.Targets) == 1 && s.Value != nil && isLarge(s) {
			name, _ = s.Targets[0].(*syntax.Name)
		}
	}
	module := in.frame.module
	// A name that is bound twice needs its statements in order.
	if name == nil || name.Scope != syntax.Global || in.Paths != guard.True || module.Globals.Stored(name.ID) != nil {
		return false
	}
	pending := in.lazySlab.Copy(py.Lazy{Name: name.ID, Statement: statement})
	module.Deferred = append(module.Deferred, pending)
	in.Put(module.Globals, name.ID, pending)
	return true
}

// isLarge reports whether an assignment has many parts. Comments and layout make a line long too, so its length tells only if it is very long.
func isLarge(statement syntax.Stmt) bool {
	const manyNodes, veryLong = 16, 4 << 10
	if deferred, ok := statement.(*syntax.Deferred); ok {
		return deferred.End-deferred.Start > veryLong || isLarge(deferred.Code().Body[0])
	}
	count := 0
	syntax.Inspect(statement.(*syntax.Assign).Value, func(syntax.Node) bool {
		count++
		return count < manyNodes
	})
	return count >= manyNodes
}

// force works out a lazy global, and returns what the name then holds.
func (in *Interp) force(module *py.Module, pending *py.Lazy) py.Value {
	if pending.Started {
		return nil
	}
	pending.Started = true
	entry, since := in.Paths, in.Journal.Since
	in.Paths, in.Journal.Since = guard.True, 0
	if pending.Statement == nil {
		if value := in.Attr(pending.From, pending.Member); module.Globals.Stored(pending.Name) == pending {
			in.Put(module.Globals, pending.Name, value)
		}
	} else {
		in.runDeferred(module, pending)
	}
	in.Paths, in.Journal.Since = entry, since
	return module.Globals.Stored(pending.Name)
}

// registers reports whether a deferred definition may enter something in a registry under a name.
func registers(l *py.Lazy, name string) bool {
	var decorators []syntax.Expr
	switch s := l.Statement.(type) {
	case *syntax.ClassDef:
		decorators = s.Decorators
	case *syntax.FunctionDef:
		decorators = s.Decorators
	}
	found := false
	for _, decorator := range decorators {
		syntax.Inspect(decorator, func(node syntax.Node) bool {
			text, _ := summary.Literal(node)
			found = found || strings.Contains(py.FoldName(text+summary.LastName(node)), py.FoldName(name))
			return !found
		})
	}
	return found || py.FoldName(l.Name) == py.FoldName(name)
}

// nearestDefiners lists the files that may define a name, nearest to the running code first.
func (in *Interp) nearestDefiners(name string) []string {
	importer := in.runningFile()
	return slices.SortedStableFunc(slices.Values(in.loader.Definers(name)), func(a, b string) int {
		return sharedPrefix(b, importer) - sharedPrefix(a, importer)
	})
}

// importDefiners runs the definitions that may register a name, nearest first, until the registry has it.
func (in *Interp) importDefiners(registry *py.Dict, name string) bool {
	if in.Importing > 0 {
		return false
	}
	for _, file := range in.nearestDefiners(name) {
		module := in.ProjectModule(file)
		in.start(module, true)
		for _, pending := range module.Deferred {
			if !pending.Started && registers(pending, name) {
				in.force(module, pending)
			}
		}
		if registry.Find(name) >= 0 {
			return true
		}
	}
	return false
}

// FindDefinition returns the project's class or function of a name, nearest to the running code; or nil.
func (in *Interp) FindDefinition(name string) py.Value {
	files := in.nearestDefiners(name)
	if len(files) == 0 {
		return nil
	}
	return in.moduleAttr(in.ProjectModule(files[0]), name)
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (in *Interp) runDeferred(module *py.Module, pending *py.Lazy) {
	current, defers := module.Globals.Stored(pending.Name), module.Defers
	module.Defers = false
	in.Importing++
	in.runTopLevel(module, []syntax.Stmt{pending.Statement})
	in.Importing--
	if module.Defers = defers; current != pending {
		in.Put(module.Globals, pending.Name, current)
	}
}
