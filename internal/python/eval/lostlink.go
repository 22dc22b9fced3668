package eval

import (
	"cmp"
	"slices"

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
	if words := "`" + name + "` is the method of `" + class.Name + "`"; !slices.Contains(in.Assumptions, words) {
		in.Assumptions, in.GuessedAt = append(in.Assumptions, words), cmp.Or(in.GuessedAt, in.Here())
	}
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
