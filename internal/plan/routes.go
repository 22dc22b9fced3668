package plan

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
)

// Route is a way of starting a script that may lead to a target.
type Route struct {
	Root
	// Score is greater for a likelier route.
	Score int
}

// IsLikely reports whether a name in the route is close to one that leads to the target.
func (r Route) IsLikely() bool { return r.Score >= exactMatch/2 }

// Routes varies a script's run by one launch, configuration file or string setting.
func (t *Target) Routes(from Root, run Run) (routes []Route) {
	from.ShippedOnly = true
	used := len(from.Selected())
	if used == 0 && from.Config == "" {
		routes = t.byLaunch(from)
		if run.WantsConfig {
			for _, config := range t.configs("") {
				other := from
				other.Config = config.text
				routes = append(routes, Route{other, config.score})
			}
		}
	}
	if used == len(from.Selections) {
		return routes
	}
	for _, selector := range run.Selectors {
		if used > 0 && from.Selections[0].Setting == selector.Name {
			continue
		}
		for _, value := range t.values(selector) {
			if other := from; value.text != selector.Shipped {
				other.Selections[used] = Selection{selector.Name, value.text}
				routes = append(routes, Route{other, value.score})
			}
		}
	}
	return routes
}

func (t *Target) byLaunch(from Root) (routes []Route) {
	for _, launch := range t.index.AllLaunches(from.File.Path) {
		best := 0
		for _, word := range launch.Args {
			text := word.Text[strings.IndexByte(word.Text, '=')+1:]
			if !settings.IsConfig(text) {
				best = max(best, t.score(text))
			} else if found := settings.FindFiles(t.index, launch.Dir, text); len(found) > 0 {
				best = max(best, t.scoreConfig(found[0]))
			}
		}
		if other := from; best >= exactMatch && launch != from.Launch {
			// The project's own word on how to run it is better than one setting changed.
			other.Launch = launch
			routes = append(routes, Route{other, best + 1})
		}
	}
	return routes
}

type scored struct {
	text  string
	score int
}

// values lists what a setting may have to be. One that names a file, a module or a definition may name another like it.
func (t *Target) values(selector heap.Selector) (values []scored) {
	for _, value := range selector.Values {
		values = append(values, scored{value, t.score(value)})
	}
	switch shipped := selector.Shipped; {
	case selector.Closed || len(values) > 0 || len(shipped) < 2:
	case settings.IsConfig(shipped):
		return t.configs(shipped)
	default:
		return append(t.modulesLike(shipped), t.definitionsLike(shipped)...)
	}
	return values
}

// modulesLike finds the value that stands to a target's file as the shipped one does to a file beside it.
func (t *Target) modulesLike(shipped string) (values []scored) {
	for _, d := range t.definitions {
		own := moduleName(d.file.Path)
		for _, sibling := range t.siblings(d.file) {
			before, after, found := strings.Cut(moduleName(sibling.Path), strings.ReplaceAll(shipped, "-", "_"))
			if !found || len(before)+len(after) >= len(own) || !strings.HasPrefix(own, before) || !strings.HasSuffix(own, after) {
				continue
			}
			if value := (scored{own[len(before) : len(own)-len(after)], t.score(own)}); !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (t *Target) definitionsLike(shipped string) (values []scored) {
	const most = 3
	dot := strings.LastIndexByte(shipped, '.')
	word := project.NewWord(shipped[dot+1:])
	defines := func(file *project.File) bool {
		return file.MayName(word) && summary.OfModule(file.Tree()).GlobalsWritten.Has(word.Text)
	}
	// What a setting names is built last: the factory, rather than the class that it uses.
	for _, d := range slices.Backward(t.definitions) {
		siblings := t.siblings(d.file)
		at := slices.IndexFunc(siblings, defines)
		// A registry knows only what is decorated, as the shipped value is.
		if at < 0 || hasDecorator(siblings[at], word.Text) && !hasDecorator(d.file, d.name) {
			continue
		}
		name := d.name
		if dot >= 0 {
			top, _, _ := strings.Cut(shipped, ".")
			module := "." + strings.ReplaceAll(strings.TrimSuffix(d.file.Path, ".py"), "/", ".")
			name = module[strings.LastIndex(module, "."+top+".")+1:] + "." + name
		}
		values = append(values, scored{name, t.score(name)})
	}
	slices.SortStableFunc(values, func(a, b scored) int { return b.score - a.score })
	return values[:min(len(values), most)]
}

func hasDecorator(file *project.File, definition string) bool {
	return slices.ContainsFunc(file.Tree().Body, func(statement syntax.Stmt) bool {
		name, isDecorated := definedBy(statement)
		return name == definition && isDecorated
	})
}

func (t *Target) siblings(file *project.File) []*project.File {
	return project.Shared(t.index, "folders", func() map[string][]*project.File {
		folders := map[string][]*project.File{}
		for _, file := range t.index.Files {
			folders[path.Dir(file.Path)] = append(folders[path.Dir(file.Path)], file)
		}
		return folders
	})[path.Dir(file.Path)]
}

// configs lists the configuration files that name the target, of the same type as a given one if there is any.
func (t *Target) configs(like string) (found []scored) {
	const most, mostRead = 3, 300
	names := slices.DeleteFunc(slices.Clone(t.index.Paths()), func(name string) bool {
		extension := path.Ext(name)
		return like != "" && extension != path.Ext(like) || like == "" && extension != ".yaml" && extension != ".yml"
	})
	slices.SortStableFunc(names, func(a, b string) int { return SharedFolders(b, t.File.Path) - SharedFolders(a, t.File.Path) })
	for _, name := range names[:min(len(names), mostRead)] {
		if score := t.scoreConfig(name); score > 0 {
			found = append(found, scored{name, score + SharedFolders(name, t.File.Path)})
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return b.score - a.score })
	return found[:min(len(found), most)]
}

func (t *Target) scoreConfig(name string) (best int) {
	const largest = 64 << 10
	texts := project.Shared(t.index, [2]string{"strings", name}, func() (texts []string) {
		var visit func(*settings.Value)
		visit = func(value *settings.Value) {
			if value.String != "" && !strings.ContainsAny(value.String, "/ ") {
				texts = append(texts, value.String)
			}
			for _, entry := range value.Entries {
				visit(entry.Value)
			}
			for _, item := range value.Items {
				visit(item)
			}
		}
		if file, err := t.index.Read(name); err == nil && len(file.Text) <= largest {
			if value, err := settings.Load(t.index.Project, name); err == nil {
				visit(value)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(texts)))
	})
	for _, text := range texts {
		best = max(best, t.score(text))
	}
	return best
}
