package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// unit is one run of the engine: a project, and the files of it that are checked.
type unit struct {
	root root
	// named are the request's paths in the project, and packages the further folders that belong to it.
	named, packages []string
	// listed is the project as it is found; tree also has the passed-over files that its runs ask for.
	listed, tree *source.Tree
	// targets are the checked paths of tree.
	targets []string
	// repository is the folder that stable paths start from.
	repository string
	jobs       []*settings.Launch
}

// target is a checked file: code, or settings that lie in a named path other than the whole project.
type target struct {
	unit   *unit
	config *config.Config
}

// plan divides a request into units.
type plan struct {
	snapshot *source.Snapshot
	request  Request
	finder   *config.Finder
	// fixed is the configuration of every file, if the request dictates one.
	fixed      *config.Config
	overridden map[*config.Config]*config.Config

	units []*unit
	// targets are by absolute path.
	targets      map[string]target
	unreadable   []Skipped
	repositories []string
}

func (c *Checker) plan(snapshot *source.Snapshot, request Request) (*plan, error) {
	p := &plan{
		snapshot: snapshot, request: request, finder: config.NewFinder(snapshot, c.rules),
		overridden: map[*config.Config]*config.Config{}, targets: map[string]target{},
	}
	if request.ConfigFile != "" {
		var err error
		if p.fixed, err = p.finder.Load(request.ConfigFile); err != nil {
			return nil, err
		}
	} else if request.Isolated {
		p.fixed = &config.Config{}
	}
	if len(request.Paths) == 0 {
		p.request.Paths = p.projectsOfJobs()
	}
	if err := p.groupByRoot(); err != nil {
		return nil, err
	}
	for _, u := range p.units {
		if err := p.open(u); err != nil {
			return nil, err
		}
	}
	return p, p.addJobs()
}

// groupByRoot gives a path inside a named folder to that folder's project, so that no file is analysed twice.
func (p *plan) groupByRoot() error {
	byRoot, byNamed := map[root]*unit{}, map[string]*unit{}
	for _, abs := range slices.Compact(slices.Sorted(slices.Values(p.request.Paths))) {
		if !p.snapshot.Exists(abs) {
			return fmt.Errorf("%s: no such file or folder", abs)
		}
		var u *unit
		for folder := abs; u == nil && folder != filepath.Dir(folder); {
			folder = filepath.Dir(folder)
			u = byNamed[folder]
		}
		if u == nil {
			project, topPackage := findRoot(p.snapshot, abs)
			if u = byRoot[project]; u == nil {
				u = &unit{root: project}
				byRoot[project], p.units = u, append(p.units, u)
			}
			if topPackage != "" && !slices.Contains(u.packages, topPackage) {
				u.packages = append(u.packages, topPackage)
			}
		}
		byNamed[abs], u.named = u, append(u.named, abs)
	}
	return nil
}

// open lists a unit's project, and finds its targets.
func (p *plan) open(u *unit) error {
	u.listed = p.snapshot.Tree(u.root.abs, u.root.depth, slices.Concat(u.named, u.packages, p.namedByJobs(u)))
	u.tree = u.listed
	repository, _ := nearestWith(p.snapshot, u.root.abs, repositoryMarkers)
	u.repository = cmp.Or(repository, u.root.abs)
	p.repositories = append(p.repositories, u.repository)
	for _, named := range u.named {
		if err := p.noteUnreadable(u.tree, named); err != nil {
			return err
		}
	}
	return p.addTargets(u, func(string) bool { return true })
}

// addTargets takes those of the files in the named paths that are wanted.
func (p *plan) addTargets(u *unit, wanted func(path string) bool) error {
	for _, named := range u.named {
		for _, path := range u.tree.Under(named) {
			// With all the code checked, settings would lead to nothing further.
			if !source.IsCode(path) && named == u.root.abs || !wanted(path) {
				continue
			}
			abs := u.tree.Abs(path)
			settings, err := p.configOf(filepath.Dir(abs))
			if err != nil {
				return err
			}
			if p.targets[abs].unit == nil && !p.excludes(settings, named, abs) {
				p.targets[abs], u.targets = target{u, settings}, append(u.targets, path)
			}
		}
	}
	return nil
}

// excludes spares what the user named, as Ruff does: a pattern that matches the named path itself does not count.
func (p *plan) excludes(settings *config.Config, named, abs string) bool {
	return slices.ContainsFunc(settings.Exclude, func(glob config.Glob) bool {
		return glob.Match(abs) && (p.request.ForceExclude || !glob.Match(named))
	})
}

// noteUnreadable fails if a named path cannot be opened, and records the folders in it that cannot.
func (p *plan) noteUnreadable(tree *source.Tree, named string) error {
	for _, folder := range tree.Unreadable {
		if folder.Abs == named {
			return fmt.Errorf("%s: %w", named, folder.Err)
		}
		if _, inside := source.Within(named, folder.Abs); inside {
			p.unreadable = append(p.unreadable, Skipped{folder.Abs, folder.Err.Error()})
		}
	}
	if paths := tree.Under(named); len(paths) == 1 && tree.Abs(paths[0]) == named {
		if _, err := tree.Read(paths[0]); source.IsUnreadable(err) {
			return fmt.Errorf("%s: %w", named, err)
		}
	}
	return nil
}

// configOf gives the configuration of a folder, under the request's overrides.
func (p *plan) configOf(folder string) (*config.Config, error) {
	found := p.fixed
	if found == nil {
		var err error
		if found, err = p.finder.For(folder); err != nil {
			return nil, err
		}
	}
	if p.overridden[found] == nil {
		p.overridden[found] = found.With(p.request.Overrides)
	}
	return p.overridden[found], nil
}
