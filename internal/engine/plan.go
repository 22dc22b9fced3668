package engine

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
)

type rootKind uint8

const (
	scriptRoot rootKind = iota
	// functionRoot calls a function, or a method of a newly built object.
	functionRoot
	// hookRoot hands a class to the framework whose hook it defines.
	hookRoot
	// moduleRoot trains a module on its own.
	moduleRoot
)

// root is one independent run. It stays equal to itself for as long as its file and launch are unchanged.
type root struct {
	kind     rootKind
	file     *project.File
	launch   *settings.Launch
	function *syntax.Function
	// config is the file that a script is given, where no launch says which.
	config string
	// trains says that the code may lead to a backward. It then gets a larger budget, and gradients are on.
	trains bool
	// shippedOnly spares a root the changed settings, which the first launches of its script explore.
	shippedOnly bool
}

func (s *session) scripts() (roots []root) {
	// Later rounds would otherwise search and parse these one after the other.
	project.Parallel(len(s.index.Files), func(i int) { backwardsIn(s.index.Files[i]) })
	for _, file := range s.index.Files {
		launches := s.index.Launches(file.Path)
		trains := traitsOf(file).mayTrain
		if !trains && !strings.Contains(file.Text, "torch") {
			continue
		}
		if len(launches) > 0 {
			roots = append(roots, root{kind: scriptRoot, file: file, launch: launches[0], trains: trains, shippedOnly: !trains})
		}
		// Within a package, what stands at the top level sets the module up.
		t := traitsOf(file)
		if len(launches) == 0 && (t.guarded || t.flat && (t.backward || s.index.File(path.Join(path.Dir(file.Path), "__init__.py")) == nil)) {
			roots = append(roots, root{kind: scriptRoot, file: file, trains: trains})
		}
	}
	return s.withPrinted(roots)
}

// variants start the training scripts in their other ways. A costly script gets fewer.
func (s *session) variants() (roots []root) {
	const stepsPerScript = 160_000
	for _, first := range s.roots {
		o := s.outcomes[first]
		if !first.trains {
			continue
		}
		var others []root
		for _, launch := range s.index.Launches(first.file.Path) {
			if other := first; launch != first.launch {
				other.launch, other.shippedOnly = launch, len(others) > 0
				others = append(others, other)
			}
		}
		if o.wantsConfig {
			for _, config := range s.index.Configs(first.file.Path) {
				other := first
				other.config, other.shippedOnly = config, len(others) > 0
				others = append(others, other)
			}
		}
		affordable := stepsPerScript/(o.steps+1) - 1
		roots = append(roots, others[:max(0, min(len(others), affordable))]...)
	}
	return roots
}

func functionsOf(file *project.File) []*syntax.Function {
	if module, err := file.Parse(); err == nil {
		return module.Functions
	}
	return nil
}

// functions are the roots for the backwards, collectives and hooks that no script reached.
func (s *session) functions() (roots []root) {
	var training []root
	for _, file := range s.index.Files {
		t := traitsOf(file)
		if !t.backward && !t.collective && !t.hook {
			continue
		}
		for _, function := range functionsOf(file) {
			r := root{kind: functionRoot, file: file, function: function}
			switch {
			case function.Class != nil && slices.Contains(frameworkHooks, function.Name) && !s.trained[function]:
				r.kind, r.trains = hookRoot, true
				roots = append(roots, r)
			case slices.ContainsFunc(backwardsIn(file)[function], func(call *syntax.Call) bool { return !s.reached[call] }):
				r.trains = true
				training = append(training, r)
			case !s.entered[function] && containsAny(bodyText(file, function), collectiveCalls):
				roots = append(roots, r)
			}
		}
	}
	// A helper that calls backward says little without its callers.
	const callerLevels = 2
	for level, latest := 0, training; level < callerLevels; level++ {
		latest = s.callers(latest, training)
		if level > 0 {
			// This far up, a function that has run would mostly repeat itself.
			latest = slices.DeleteFunc(latest, func(r root) bool { return s.entered[r.function] })
		}
		training = append(training, latest...)
	}
	return append(roots, training...)
}

// callers finds, by name, the functions that call one of the given ones and are not among the known.
func (s *session) callers(of, known []root) (found []root) {
	// Tests call a helper in many like ways.
	const mostPerName, weightOfTest = 12, 4
	seen := map[*syntax.Function]bool{}
	for _, r := range known {
		seen[r.function] = true
	}
	searched := map[string]bool{}
	for _, callee := range of {
		name, count := callee.function.Name, 0
		// A name that PyTorch uses too would match everywhere.
		nearby := slices.Contains([]string{"forward", "backward", "step", "train", "update", "main", "run", "fit"}, name)
		if strings.HasPrefix(name, "__") || strings.HasPrefix(name, "test") || searched[name] {
			continue
		}
		searched[name] = !nearby
		for _, file := range s.index.Files {
			if nearby && file != callee.file || !calls(file.Text, name) {
				continue
			}
			for _, function := range functionsOf(file) {
				// A function without parameters would only repeat the run that entered it.
				repeats := s.entered[function] && len(function.Params) == 0
				if !seen[function] && !repeats && count < mostPerName && calls(bodyText(file, function), name) {
					seen[function] = true
					if count++; isTest(file.Path) {
						count += weightOfTest - 1
					}
					found = append(found, root{kind: functionRoot, file: file, function: function, trains: true})
				}
			}
		}
	}
	return found
}

// modules are the roots for the forward methods that no run has trained.
func (s *session) modules() []root {
	byFile := make([][]*syntax.Function, len(s.index.Files))
	project.Parallel(len(byFile), func(i int) {
		if file := s.index.Files[i]; traitsOf(file).module {
			byFile[i] = project.Memo(file, "forwards", suspectForwards)
		}
	})
	var roots []root
	for i, forwards := range byFile {
		for _, forward := range forwards {
			if !s.trained[forward] {
				roots = append(roots, root{kind: moduleRoot, file: s.index.Files[i], function: forward, trains: true})
			}
		}
	}
	return roots
}
