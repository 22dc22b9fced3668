package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gradvet/internal/guard"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
)

// resolveByName follows a method call on an unknown object if the project has one method of that name
// that trains. It is a guess, which the run's findings must own up to. It returns nil if there is none.
func (in *Interp) resolveByName(receiver *py.Symbol, name string, args py.Args) py.Value {
	if in.frame.isLibrary || receiver.Class != nil || receiver.Foreign || in.Guards.Shipped(in.Paths) == guard.False {
		return nil
	}
	file, className := in.loader.TrainingMethod(name, in.runningFile())
	if file == "" {
		return nil
	}
	class, ok := in.Plain(in.moduleAttr(in.ProjectModule(file), className)).(*py.Class)
	if !ok || class.Method(name) == nil || in.isRunning(class.Method(name)) {
		return nil
	}
	key := heap.TestKey{Question: "stand-in", Subject: receiver, Other: class}
	if in.Memos[key] == nil {
		instance := in.NewInstance(class)
		instance.Attrs.Open, in.Memos[key] = true, instance
	}
	in.assume("`" + name + "` is the method of `" + class.Name + "`")
	return in.CallMethod(in.Memos[key], name, args)
}

func (in *Interp) isRunning(function *py.Function) bool {
	for f := in.frame; f != nil; f = f.below {
		if f.Function != nil && f.Function.Syntax.Name == function.Syntax.Name {
			return true
		}
	}
	return false
}

func (in *Interp) assume(words string) {
	if !slices.Contains(in.Assumptions, words) {
		in.Assumptions, in.GuessedAt = append(in.Assumptions, words), cmp.Or(in.GuessedAt, in.Here())
	}
}

// noteKey lets the unknowns that a look-up gave remember its key.
func noteKey(found, key py.Value) py.Value {
	name, _ := key.(string)
	alternatives := []py.Guarded{{Value: found}}
	if choice, ok := found.(*py.Choice); ok {
		alternatives = choice.Alternatives
	}
	for _, alternative := range alternatives {
		if s, unknown := alternative.Value.(*py.Symbol); unknown && name != "" && s.Path == "" && s.Class == nil {
			s.Key = name
		}
	}
	return found
}

// resolveByKey takes what a setting picked, from a table that could not be followed, for the project's class of that name.
// It is a guess, which the run's findings must own up to. It returns nil if there is no such class.
func (in *Interp) resolveByKey(callee *py.Symbol) py.Value {
	if callee.Key == "" || in.frame.isLibrary || in.Guards.Shipped(in.Paths) == guard.False {
		return nil
	}
	class := in.findClass(callee.Key)
	if class == nil {
		return nil
	}
	in.assume(fmt.Sprintf("%q names the class `%s`", callee.Key, class.Name))
	return class
}

// findClass returns the nearest class of the project whose name is a given one, but for case and underscores; or nil.
func (in *Interp) findClass(name string) *py.Class {
	folded := py.FoldName(strings.ReplaceAll(name, "-", ""))
	for _, file := range in.nearestDefiners(folded) {
		module := in.ProjectModule(file)
		in.start(module, true)
		for _, e := range module.Globals.Entries {
			if global, _ := e.Key.(string); py.FoldName(global) == folded {
				if class, ok := in.Plain(in.global(module, global)).(*py.Class); ok {
					return class
				}
			}
		}
	}
	return nil
}
