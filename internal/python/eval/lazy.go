package eval

import (
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// lazy is a global whose value is worked out when it is first read: a from-import, or a
// definition in an imported module. A library's files define far more than one run uses.
type lazy struct {
	name string
	// Either from and member, or statement, is set.
	from      Value
	member    string
	statement syntax.Stmt
	started   bool
}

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
	if name == nil || name.Scope != syntax.Global || in.path != guard.True || module.Globals.stored(name.ID) != nil {
		return false
	}
	pending := &lazy{name: name.ID, statement: statement}
	module.deferred = append(module.deferred, pending)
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
func (in *Interp) force(module *Module, pending *lazy) Value {
	if pending.started {
		return nil
	}
	pending.started = true
	entry, since := in.path, in.journal.since
	in.path, in.journal.since = guard.True, 0
	if pending.statement == nil {
		if value := in.Attr(pending.from, pending.member); module.Globals.stored(pending.name) == pending {
			in.Put(module.Globals, pending.name, value)
		}
	} else {
		in.runDeferred(module, pending)
	}
	in.path, in.journal.since = entry, since
	return module.Globals.stored(pending.name)
}

func (in *Interp) runDeferred(module *Module, pending *lazy) {
	current, defers := module.Globals.stored(pending.name), module.defers
	module.defers = false
	in.importing++
	in.runTopLevel(module, []syntax.Stmt{pending.statement})
	in.importing--
	if module.defers = defers; current != pending {
		in.Put(module.Globals, pending.name, current)
	}
}

// FoldName lets "cycle_gan" find CycleGAN.
func FoldName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// registers reports whether a deferred definition may enter something in a registry under a name.
func (l *lazy) registers(name string) bool {
	var decorators []syntax.Expr
	switch s := l.statement.(type) {
	case *syntax.ClassDef:
		decorators = s.Decorators
	case *syntax.FunctionDef:
		decorators = s.Decorators
	}
	found := false
	for _, decorator := range decorators {
		syntax.Inspect(decorator, func(node syntax.Node) bool {
			text, _ := summary.Literal(node)
			found = found || strings.Contains(FoldName(text+summary.LastName(node)), FoldName(name))
			return !found
		})
	}
	return found || FoldName(l.name) == FoldName(name)
}

// nearestDefiners lists the files that may define a name, nearest to the running code first.
func (in *Interp) nearestDefiners(name string) []string {
	importer := in.importer()
	return slices.SortedStableFunc(slices.Values(in.loader.Definers(name)), func(a, b string) int {
		return sharedPrefix(b, importer) - sharedPrefix(a, importer)
	})
}

// importDefiners runs the definitions that may register a name, nearest first, until the registry has it.
func (in *Interp) importDefiners(registry *Dict, name string) bool {
	if in.importing > 0 {
		return false
	}
	for _, file := range in.nearestDefiners(name) {
		module := in.ProjectModule(file)
		in.start(module, true)
		for _, pending := range module.deferred {
			if !pending.started && pending.registers(name) {
				in.force(module, pending)
			}
		}
		if registry.find(name) >= 0 {
			return true
		}
	}
	return false
}

// FindDefinition returns the project's class or function of a name, nearest to the running code; or nil.
func (in *Interp) FindDefinition(name string) Value {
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
