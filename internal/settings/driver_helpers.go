package settings

import (
	"cmp"
	"path"
	"strings"

	"gradvet/internal/python/syntax"
)

// callHelper runs a function of another file that starts processes, given its dotted name. The commands count as made at the call.
func (d *driver) callHelper(name string, given arguments, call *syntax.Call) (result pyValue, isHelper bool) {
	last := strings.LastIndexByte(name, '.')
	if last <= 0 || d.depth >= maxDriverCalls {
		return unknownValue, false
	}
	outer := d.helperCall
	d.helperCall = cmp.Or(outer, call.In(d.file))
	defer func() { d.helperCall = outer }()
	helper := d.helper(name[:last])
	if helper == nil || helper.functions[name[last+1:]] == nil {
		return unknownValue, false
	}
	function := helper.functions[name[last+1:]]
	return helper.enter(function, bindArguments(function, given, call)), true
}

// helper looks for a module from the file's folder upwards, or where the dots of a relative import say.
func (d *driver) helper(dotted string) *driver {
	name := strings.TrimLeft(dotted, ".")
	dir, level := path.Dir(d.file.Path), len(dotted)-len(name)
	for range level - 1 {
		dir = path.Dir(dir)
	}
	for paths := pathList(d.project.Paths()); ; dir = path.Dir(dir) {
		stem := path.Join(dir, strings.ReplaceAll(name, ".", "/"))
		for _, file := range []string{stem + "/__init__.py", stem + ".py"} {
			if paths.has(file) {
				return d.importFile(file, name)
			}
		}
		if dir == "." || level > 0 {
			return nil
		}
	}
}

func (d *driver) importFile(path, name string) *driver {
	if helper, isKnown := d.helpers[path]; isKnown {
		return helper
	}
	d.helpers[path] = nil
	file, err := d.project.Read(path)
	if err != nil || !StartsProcesses(file.Text) {
		return nil
	}
	if module, err := syntax.ParseLazily(file); err == nil {
		d.helpers[path] = newDriver(d.driverRun, file)
		// What the import itself starts is the helper's own launch.
		before := len(d.commands)
		d.helpers[path].load(module, name)
		d.commands = d.commands[:before]
	}
	return d.helpers[path]
}
