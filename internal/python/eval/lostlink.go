package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gradvet/internal/guard"
)

// resolveByName follows a method call on an unknown object if the project has one method of that name
// that trains. It is a guess, which the run's findings must own up to. It returns nil if there is none.
func (in *Interp) resolveByName(receiver *Symbol, name string, args Args) Value {
	if in.frame.isLibrary || receiver.Class != nil || receiver.Foreign || in.Guards.Shipped(in.path) == guard.False {
		return nil
	}
	file, className := in.loader.TrainingMethod(name, in.importer())
	if file == "" {
		return nil
	}
	class, ok := in.Plain(in.moduleAttr(in.ProjectModule(file), className)).(*Class)
	if !ok || class.Method(name) == nil || in.isRunning(class.Method(name)) {
		return nil
	}
	key := testKey{"stand-in", receiver, class}
	if in.memos[key] == nil {
		instance := in.NewInstance(class)
		instance.Attrs.Open, in.memos[key] = true, instance
	}
	in.assume("`" + name + "` is the method of `" + class.Name + "`")
	return in.CallMethod(in.memos[key], name, args)
}

func (in *Interp) isRunning(function *Function) bool {
	for f := in.frame; f != nil; f = f.below {
		if f.function != nil && f.function.Syntax.Name == function.Syntax.Name {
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
func noteKey(found, key Value) Value {
	name, _ := key.(string)
	alternatives := []Guarded{{Value: found}}
	if choice, ok := found.(*Choice); ok {
		alternatives = choice.Alternatives
	}
	for _, alternative := range alternatives {
		if s, unknown := alternative.Value.(*Symbol); unknown && name != "" && s.Path == "" && s.Class == nil {
			s.Key = name
		}
	}
	return found
}

// resolveByKey takes what a setting picked, from a table that could not be followed, for the project's class of that name.
// It is a guess, which the run's findings must own up to. It returns nil if there is no such class.
func (in *Interp) resolveByKey(callee *Symbol) Value {
	if callee.Key == "" || in.frame.isLibrary || in.Guards.Shipped(in.path) == guard.False {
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
func (in *Interp) findClass(name string) *Class {
	folded := FoldName(strings.ReplaceAll(name, "-", ""))
	for _, file := range in.nearestDefiners(folded) {
		module := in.ProjectModule(file)
		in.start(module, true)
		for _, e := range module.Globals.entries {
			if global, _ := e.key.(string); FoldName(global) == folded {
				if class, ok := in.Plain(in.global(module, global)).(*Class); ok {
					return class
				}
			}
		}
	}
	return nil
}
