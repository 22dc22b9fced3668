package plan

import (
	"maps"
	"slices"
	"strings"

	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// training is the part of a project that can lead to a training step. It is found backwards from the
// steps, through a call graph that goes by names, so that only the code on the way is parsed.
type training struct {
	index *project.Index
	// files holds each file with a function, a class or a top level that leads to training.
	files     map[*project.File]bool
	functions map[*syntax.Function]bool
	symbols   map[symbol]bool
	// names holds the names of the symbols, with their uses.
	names map[string]use
	// groups holds the names of the command lines that have a command which leads to training.
	groups map[string]bool
	// guessed are the symbols that wait until all the surer links are followed.
	guessed []symbol
}

// use is a way in which code refers to a name, or a set of them.
type use uint8

const (
	// asGlobal is a read in the defining file, or through an import.
	asGlobal use = 1 << iota
	// onSelf is a use of a method on self, in the defining file.
	onSelf
	// onAnything is a call of an attribute of that name, on any object.
	onAnything
)

// symbol is a name that a file defines or imports.
type symbol struct {
	file *project.File
	name string
	use  use
}

// lead is a piece of a file that leads to training, with the names by which other code reaches it, surely or by a guess.
type lead struct {
	file          *project.File
	function      *syntax.Function
	sure, guessed []symbol
}

func trainingOf(index *project.Index) *training {
	return project.Shared(index, "training", func() *training {
		t := &training{
			index: index, files: map[*project.File]bool{}, functions: map[*syntax.Function]bool{},
			symbols: map[symbol]bool{}, names: map[string]use{}, groups: map[string]bool{},
		}
		t.follow(t.add(perFile(index, func(file *project.File) []lead { return project.Memo(file, "steps", stepsIn) })))
		for range precision.GuessedCalls {
			symbols := t.guessed
			t.guessed = nil
			t.follow(symbols)
		}
		return t
	})
}

// stepsIn finds the code of a file that trains by itself.
func stepsIn(file *project.File) []lead {
	leads := leadsIn(file, file.Held(trainingWords), anyFunction, startsTraining)
	if file.MayName(hookWords...) {
		for _, function := range file.Functions() {
			if IsHook(function) {
				leads = append(leads, leadOf(file, function))
			}
		}
	}
	return leads
}

// add notes leads, and returns their sure symbols.
func (t *training) add(leads []lead) (sure []symbol) {
	for _, lead := range leads {
		t.files[lead.file] = true
		if lead.function != nil {
			t.functions[lead.function] = true
			if group := commandGroupOf(lead.file, lead.function); group != "" {
				t.groups[group], sure = true, append(sure, symbol{lead.file, group, asGlobal})
			}
		}
		sure, t.guessed = append(sure, lead.sure...), append(t.guessed, lead.guessed...)
	}
	return sure
}

// commandGroupOf names the command line to which a decorator adds a top-level function, or is empty.
func commandGroupOf(file *project.File, function *syntax.Function) string {
	for _, statement := range file.Tree().Body {
		if definition, ok := statement.(*syntax.FunctionDef); ok && definition.Function == function {
			return summary.CommandGroup(definition)
		}
	}
	return ""
}

// follow adds the code that uses some symbols, and so on through the sure ones of that code.
func (t *training) follow(symbols []symbol) {
	// Nothing calls a test, so no way to training goes through one.
	isOpen := func(function *syntax.Function) bool {
		return !t.functions[function] && !strings.HasPrefix(function.Name, "test_")
	}
	for len(symbols) > 0 {
		everywhere, inOwnFile := t.define(symbols)
		symbols = t.add(perFile(t.index, func(file *project.File) []lead {
			words := append(file.Held(everywhere), inOwnFile[file]...)
			return leadsIn(file, words, isOpen, func(s *summary.Summary) bool {
				return slices.ContainsFunc(words, func(word project.Word) bool { return t.refersTo(file, s, word.Text) })
			})
		}))
	}
}

// define notes symbols, and returns the names whose users are still to be found.
func (t *training) define(symbols []symbol) (everywhere []project.Word, inOwnFile map[*project.File][]project.Word) {
	names, inOwnFile := map[string]bool{}, map[*project.File][]project.Word{}
	for _, s := range symbols {
		if t.symbols[s] {
			continue
		}
		t.symbols[s], inOwnFile[s.file] = true, append(inOwnFile[s.file], project.NewWord(s.name))
		if s.use != onSelf && t.names[s.name]&s.use == 0 {
			names[s.name] = true
		}
		t.names[s.name] |= s.use
	}
	return project.Words(slices.Collect(maps.Keys(names))...), inOwnFile
}

// leadsIn finds the top-level statements, and the wanted functions, that pass a test. Only code that has one of the words can.
func leadsIn(file *project.File, words []project.Word, wanted func(*syntax.Function) bool, test func(*summary.Summary) bool) (leads []lead) {
	if len(words) == 0 {
		return nil
	}
	places := file.Places(words...)
	for _, function := range file.Functions() {
		if places.In(function.BodyRange) && wanted(function) && !isAutogradMethod(function) && test(summary.Of(function)) {
			leads = append(leads, leadOf(file, function))
		}
	}
	for _, s := range statementsOf(file) {
		if places.In(s.extent) && test(s.summary()) {
			leads = append(leads, s.lead(file))
		}
	}
	return leads
}

func anyFunction(*syntax.Function) bool { return true }

func leadOf(file *project.File, function *syntax.Function) lead {
	l, name := lead{file: file, function: function}, function.Name
	switch {
	case strings.HasPrefix(name, "test_"):
		return l
	case function.Class == nil:
		l.sure = []symbol{{file, name, asGlobal}}
	case name == "__init__":
		l.sure = classSymbols(file, function.Class)
	default:
		l.sure = []symbol{{file, name, onSelf}}
	}
	switch {
	case !isCalledImplicitly(name):
		l.guessed = []symbol{{file, name, onAnything}}
	case function.Class != nil:
		l.guessed = classSymbols(file, function.Class)
	}
	return l
}

// classSymbols names a class, and the registries that its decorators enter it in.
func classSymbols(file *project.File, class *syntax.ClassDef) []symbol {
	symbols := []symbol{{file, class.Target.ID, asGlobal}}
	for _, decorator := range class.Decorators {
		if call, ok := decorator.(*syntax.Call); ok {
			decorator = call.Callee
		}
		if registry, method, _ := strings.Cut(summary.Dotted(decorator), "."); project.NamesRegistry(method) {
			symbols = append(symbols, symbol{file, registry, asGlobal})
		}
	}
	return symbols
}

// refersTo reports whether code of a file may use one of the symbols of a name.
func (t *training) refersTo(file *project.File, s *summary.Summary, name string) bool {
	uses := t.names[name]
	if uses&asGlobal != 0 {
		imports := func(i *syntax.Import) bool { return i.Member == name && t.isInProject(file, i) }
		if slices.ContainsFunc(s.Imports, imports) || s.GlobalsRead.Has(name) && t.sees(file, name) {
			return true
		}
	}
	switch called := s.Calls.Has(name); {
	case !s.AttributesRead.Has(name):
		return false
	case t.symbols[symbol{file, name, onSelf}] && (s.DottedCalls.Has("self."+name) || !called && !isCalledImplicitly(name)):
		return true
	case !called:
		return false
	}
	receivers := t.receivers(file, s, name)
	return uses&asGlobal != 0 && receivers.ownModule || uses&onAnything != 0 && (receivers.object || !receivers.library)
}

// sees reports whether a global of a file may be one of the symbols.
func (t *training) sees(file *project.File, name string) bool {
	if t.symbols[symbol{file, name, asGlobal}] {
		return true
	}
	top := summary.OfModule(file.Tree())
	return !top.GlobalsWritten.Has(name) &&
		slices.ContainsFunc(top.Imports, func(i *syntax.Import) bool { return i.Member == "*" && t.isInProject(file, i) })
}

// receivers tells on what chains of names code calls an attribute: one imported from the project, from a library, or neither.
func (t *training) receivers(file *project.File, s *summary.Summary, name string) (found struct{ ownModule, library, object bool }) {
	imports := slices.Concat(s.Imports, summary.OfModule(file.Tree()).Imports)
	for _, dotted := range s.DottedCalls {
		if receiver, ok := strings.CutSuffix(dotted, name); ok && strings.HasSuffix(receiver, ".") {
			first, _, _ := strings.Cut(receiver, ".")
			switch i := slices.IndexFunc(imports, func(i *syntax.Import) bool { return i.Target != nil && i.Target.ID == first }); {
			case i < 0:
				found.object = true
			case t.isInProject(file, imports[i]):
				found.ownModule, found.object = true, true
			default:
				found.library = true
			}
		}
	}
	return found
}

// isInProject goes by the import's first component, as the call graph goes by names.
func (t *training) isInProject(file *project.File, i *syntax.Import) bool {
	first, _, _ := strings.Cut(i.Module, ".")
	return i.Level > 0 || t.index.MayImport(first, file.Path)
}

// leadsTo answers for any function, nested ones too. For the calls that a function makes itself, any name will do.
func (t *training) leadsTo(function *syntax.Function) bool {
	if t.functions[function] {
		return true
	}
	s := summary.Of(function)
	return startsTraining(s) || s.Calls.Has("step") || slices.ContainsFunc(s.Calls, func(name string) bool {
		return t.names[name] != 0 && name != "forward" && !strings.HasPrefix(name, "__")
	})
}
