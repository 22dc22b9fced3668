package settings

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

const baseName = "_base_"

// pythonConfig works out the top-level names of a config in the style of mmcv and mmengine.
type pythonConfig struct {
	*loader
	file *source.File
	// names is a Map; under _base_ it has the merged base files.
	names *Value
	// copied counts the items and entries that were copied, to bound the work.
	copied int
}

func (l *loader) evaluatePython(file *source.File) (*Value, error) {
	if len(file.Text) > maxFileBytes {
		return nil, errTooLarge
	}
	module, err := syntax.Parse(file)
	if err != nil {
		return nil, err
	}
	c := &pythonConfig{loader: l, file: file, names: &Value{Kind: Map, At: source.Span{File: file}}}
	if c.run(module.Body); c.overworked() || !l.sizes.fits(c.names) {
		return nil, errTooLarge
	}
	base := c.names.Get(baseName)
	if !base.is(Map) {
		base = &Value{Kind: Map, Partial: base != nil, At: c.names.At}
	}
	own := c.names.without(baseName)
	if own.Partial {
		own = own.partial()
	}
	return inherit(base, own), nil
}

func (c *pythonConfig) overworked() bool { return c.copied > 20*maxValues }

func (c *pythonConfig) span(n syntax.Node) source.Span {
	return firstLine(c.file, int(n.Extent().Start), int(n.Extent().End))
}

func (c *pythonConfig) run(body []syntax.Stmt) {
	for _, stmt := range body {
		if c.overworked() {
			return
		}
		if !c.runExactly(stmt) {
			c.forget(stmt)
		}
	}
}

func (c *pythonConfig) runExactly(stmt syntax.Stmt) bool {
	switch stmt := stmt.(type) {
	case *syntax.Assign:
		return stmt.Value == nil || c.assign(stmt.Targets, c.eval(stmt.Value).at(c.span(stmt)))
	case *syntax.AugAssign:
		return c.assign([]syntax.Expr{stmt.Target}, c.arithmetic(stmt.Op, c.eval(stmt.Target), c.eval(stmt.Value), c.span(stmt)))
	case *syntax.Delete:
		return c.assign(stmt.Targets, nil)
	case *syntax.ExprStmt:
		return c.update(stmt)
	case *syntax.If:
		test := c.eval(stmt.Test)
		if test.Kind == Bool && test.Bool {
			c.run(stmt.Then)
		} else if test.Kind == Bool {
			c.run(stmt.Else)
		}
		return test.Kind == Bool
	case *syntax.With: // with read_base():
		c.run(stmt.Body)
		return true
	case *syntax.Import:
		return c.importNames(stmt)
	}
	return false
}

// assign deletes the targets if the value is nil.
func (c *pythonConfig) assign(targets []syntax.Expr, value *Value) bool {
	for _, target := range targets {
		keys, ok := c.keysOf(target)
		if !ok || value != nil && !c.sizes.fits(value) {
			return false
		}
		if len(keys) == 1 && keys[0] == baseName && value != nil {
			c.set(keys, c.bases(c.file, value))
		} else {
			c.set(keys, value)
		}
	}
	return true
}

func (c *pythonConfig) set(keys []string, value *Value) {
	for i, parent := 0, c.names; i < len(keys) && parent != nil; i, parent = i+1, parent.child(keys[i]) {
		c.copied += len(parent.Entries) + len(parent.Items)
	}
	c.names = overrideKeys(c.names, keys, value)
}

// keysOf gives the path of a target such as model.backbone["depth"].
func (c *pythonConfig) keysOf(target syntax.Expr) (keys []string, ok bool) {
	for len(keys) < maxDepth {
		switch n := target.(type) {
		case *syntax.Name:
			keys = append(keys, n.ID)
			slices.Reverse(keys)
			return keys, true
		case *syntax.Attribute:
			keys, target = append(keys, n.Name), n.Object
		case *syntax.Subscript:
			key, known := c.eval(n.Index).text()
			if !known {
				return nil, false
			}
			keys, target = append(keys, key), n.Object
		default:
			return nil, false
		}
	}
	return nil, false
}

// update runs config.update(...) and config.merge(...), which merge deeply in mmengine.
func (c *pythonConfig) update(stmt *syntax.ExprStmt) bool {
	call, ok := stmt.Value.(*syntax.Call)
	if !ok {
		return false
	}
	method, ok := call.Callee.(*syntax.Attribute)
	if !ok || method.Name != "update" && method.Name != "merge" {
		return false
	}
	keys, ok := c.keysOf(method.Object)
	old, changes := c.eval(method.Object), c.dict(call)
	if !ok || old.Kind != Map || changes.Kind != Map || !c.sizes.fits(changes) {
		return false
	}
	c.copied += c.sizes.measure(changes).values
	if keys[0] == baseName || c.wasImported(old) {
		c.set(keys, Merge(old, changes))
		return true
	}
	var entries mapBuilder
	entries.setAll(old.Entries)
	entries.setAll(changes.Entries)
	c.set(keys, entries.build(old.At))
	return true
}

// wasImported tells a base's ConfigDict, which updates deeply, from a plain dict of this file.
func (c *pythonConfig) wasImported(v *Value) bool { return v.At.File != c.file }

// importNames runs `from .base import x`. Other imports bind no setting.
func (c *pythonConfig) importNames(stmt *syntax.Import) bool {
	if stmt.Level == 0 {
		c.names.Partial = c.names.Partial || stmt.Member == "*"
		return true
	}
	name := path.Join(path.Dir(c.file.Path), strings.Repeat("../", stmt.Level-1), strings.ReplaceAll(stmt.Module, ".", "/"))
	module, _ := c.load(name + ".py")
	if stmt.Member != "*" {
		value := module.Get(stmt.Member)
		return value != nil && c.assign([]syntax.Expr{stmt.Target}, value)
	}
	c.names.Partial = c.names.Partial || module == nil || module.Partial
	for _, entry := range module.entries() {
		if !c.overworked() {
			c.set([]string{entry.Key}, entry.Value)
		}
	}
	return true
}

// forget makes Unknown whatever a statement may assign to, or call a method of.
func (c *pythonConfig) forget(stmt syntax.Stmt) {
	unknown := &Value{At: c.span(stmt)}
	spoil := func(targets ...syntax.Expr) {
		for _, target := range targets {
			c.spoil(target, unknown)
		}
	}
	syntax.Inspect(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FunctionDef, *syntax.ClassDef, *syntax.Lambda:
			return false
		case *syntax.BadStmt:
			c.names.Partial = true
		case *syntax.Assign:
			spoil(n.Targets...)
		case *syntax.AugAssign:
			spoil(n.Target)
		case *syntax.Delete:
			spoil(n.Targets...)
		case *syntax.For:
			spoil(n.Target)
		case *syntax.ExprStmt:
			if call, ok := n.Value.(*syntax.Call); ok {
				if method, ok := call.Callee.(*syntax.Attribute); ok {
					spoil(method.Object)
				}
			}
		}
		return !c.overworked()
	})
}

func (c *pythonConfig) spoil(target syntax.Expr, unknown *Value) {
	if keys, ok := c.keysOf(target); ok {
		if _, isName := target.(*syntax.Name); isName || c.names.Get(keys[0]) != nil {
			c.set(keys, unknown)
		}
		return
	}
	switch n := target.(type) {
	case *syntax.Attribute:
		c.spoil(n.Object, unknown)
	case *syntax.Subscript:
		c.spoil(n.Object, unknown)
	case *syntax.Starred:
		c.spoil(n.Value, unknown)
	case *syntax.Sequence:
		for _, item := range n.Items {
			c.spoil(item, unknown)
		}
	}
}
