package plan

import (
	"maps"
	"slices"
	"strings"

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
	// names holds the names of the symbols, by how other files may use them.
	names map[string]use
}

// use is a set of ways in which code refers to a name.
type use uint8

const (
	asGlobal use = 1 << iota
	asMethod
	// onSelf is for a method that only its own class is known to call.
	onSelf
)

// symbol is a name that a file defines or imports.
type symbol struct {
	file *project.File
	name string
	use  use
}

// lead is a piece of a file that leads to training, with the names by which other code reaches it.
type lead struct {
	file     *project.File
	function *syntax.Function
	symbols  []symbol
}

func trainingOf(index *project.Index) *training {
	return project.Shared(index, "training", func() *training {
		t := &training{
			index: index, files: map[*project.File]bool{}, functions: map[*syntax.Function]bool{},
			symbols: map[symbol]bool{}, names: map[string]use{},
		}
		found := perFile(index, func(file *project.File) []lead { return project.Memo(file, "steps", stepsIn) })
		for len(found) > 0 {
			everywhere, inOwnFile := t.add(found)
			found = perFile(index, func(file *project.File) []lead {
				words := append(file.Held(everywhere), inOwnFile[file]...)
				return leadsIn(file, words, t.functions, func(s *summary.Summary) bool {
					return slices.ContainsFunc(words, func(word project.Word) bool { return t.refersTo(file, s, word.Text) })
				})
			})
		}
		return t
	})
}

// stepsIn finds the code of a file that trains by itself.
func stepsIn(file *project.File) []lead {
	leads := leadsIn(file, file.Held(trainingWords), nil, startsTraining)
	if file.MayName(hookWords...) {
		for _, function := range file.Functions() {
			if isHook(function) {
				leads = append(leads, leadOf(file, function))
			}
		}
	}
	return leads
}

// add notes leads, and returns the names whose users are still to be found.
func (t *training) add(leads []lead) (everywhere []project.Word, inOwnFile map[*project.File][]project.Word) {
	names, inOwnFile := map[string]bool{}, map[*project.File][]project.Word{}
	for _, lead := range leads {
		t.files[lead.file] = true
		if lead.function != nil {
			t.functions[lead.function] = true
		}
		for _, s := range lead.symbols {
			if t.symbols[s] {
				continue
			}
			t.symbols[s], inOwnFile[s.file] = true, append(inOwnFile[s.file], project.NewWord(s.name))
			if s.use&^(t.names[s.name]|onSelf) != 0 {
				names[s.name] = true
			}
			t.names[s.name] |= s.use
		}
	}
	return project.Words(slices.Collect(maps.Keys(names))...), inOwnFile
}

// leadsIn finds the functions and the top-level statements that pass a test. Only code that has one of the words can.
func leadsIn(file *project.File, words []project.Word, known map[*syntax.Function]bool, test func(*summary.Summary) bool) (leads []lead) {
	if len(words) == 0 {
		return nil
	}
	for _, function := range file.FunctionsNaming(words...) {
		if !known[function] && !isAutogradMethod(function) && test(summary.Of(function)) {
			leads = append(leads, leadOf(file, function))
		}
	}
	for _, s := range statementsOf(file) {
		if file.MayNameIn(s.extent, words...) && test(s.summary()) {
			leads = append(leads, lead{file: file, symbols: s.symbols(file)})
		}
	}
	return leads
}

func leadOf(file *project.File, function *syntax.Function) lead {
	symbols := []symbol{{file, function.Name, asGlobal | asMethod}}
	switch implicit := isCalledImplicitly(function.Name); {
	case function.Class == nil && implicit:
		symbols[0].use = asGlobal
	case function.Class == nil:
	case implicit:
		symbols = append(classSymbols(file, function.Class), symbol{file, function.Name, onSelf})
	default:
		symbols[0].use = asMethod
	}
	return lead{file, function, symbols}
}

// classSymbols names a class, and the registries that its decorators enter it in.
func classSymbols(file *project.File, class *syntax.ClassDef) []symbol {
	symbols := []symbol{{file, class.Target.ID, asGlobal | asMethod}}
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
	if !s.AttributesRead.Has(name) {
		return false
	}
	if t.symbols[symbol{file, name, asMethod}] || t.symbols[symbol{file, name, onSelf}] && s.DottedCalls.Has("self."+name) {
		return true
	}
	return uses&asMethod != 0 && s.Calls.Has(name) && !t.isLibraryCall(file, s, name)
}

// sees reports whether a global of a file may be one of the symbols.
func (t *training) sees(file *project.File, name string) bool {
	if t.symbols[symbol{file, name, asGlobal}] || t.symbols[symbol{file, name, asGlobal | asMethod}] {
		return true
	}
	top := summary.OfModule(file.Tree())
	return !top.GlobalsWritten.Has(name) &&
		slices.ContainsFunc(top.Imports, func(i *syntax.Import) bool { return i.Member == "*" && t.isInProject(file, i) })
}

// isLibraryCall reports whether the code calls a name on installed modules, and on no other chain of names.
func (t *training) isLibraryCall(file *project.File, s *summary.Summary, name string) (only bool) {
	for _, dotted := range s.DottedCalls {
		if receiver, ok := strings.CutSuffix(dotted, name); ok && strings.HasSuffix(receiver, ".") {
			first, _, _ := strings.Cut(receiver, ".")
			installed := func(i *syntax.Import) bool { return i.Target != nil && i.Target.ID == first && !t.isInProject(file, i) }
			if only = slices.ContainsFunc(s.Imports, installed) || slices.ContainsFunc(summary.OfModule(file.Tree()).Imports, installed); !only {
				return false
			}
		}
	}
	return only
}

func (t *training) isInProject(file *project.File, i *syntax.Import) bool {
	if i.Level > 0 {
		return true
	}
	_, found := t.index.Top(i.Module, file.Path, nil)
	return found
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
