package check

import (
	"fmt"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/source"
)

// unit is one run of the engine: the checked files of one project that share a configuration.
type unit struct {
	tree   *source.Tree
	config *config.Config
	// targets are the checked paths of tree.
	targets []string
	// repository is the folder that stable paths start from.
	repository string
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
	// owners maps the absolute path of each target to its unit.
	owners       map[string]*unit
	unreadable   []Skipped
	repositories []string
}

func (c *Checker) plan(snapshot *source.Snapshot, request Request) (*plan, error) {
	p := &plan{
		snapshot: snapshot, request: request, finder: config.NewFinder(snapshot, c.rules),
		overridden: map[*config.Config]*config.Config{}, owners: map[string]*unit{},
	}
	if request.ConfigFile != "" {
		var err error
		if p.fixed, err = p.finder.Load(request.ConfigFile); err != nil {
			return nil, err
		}
	} else if request.Isolated {
		p.fixed = &config.Config{}
	}
	roots, named, err := p.groupByRoot()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if err := p.addProject(root, named[root]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// groupByRoot gives a path inside a named folder to that folder's project, so that no file is analysed twice.
func (p *plan) groupByRoot() ([]root, map[root][]string, error) {
	var roots []root
	named := map[root][]string{}
	folders := map[string]root{}
	for _, abs := range slices.Compact(slices.Sorted(slices.Values(p.request.Paths))) {
		if !p.snapshot.Exists(abs) {
			return nil, nil, fmt.Errorf("%s: no such file or folder", abs)
		}
		project, found := root{}, false
		for folder := abs; !found && folder != filepath.Dir(folder); {
			folder = filepath.Dir(folder)
			project, found = folders[folder]
		}
		if !found {
			project = findRoot(p.snapshot, abs)
		}
		folders[abs] = project
		if named[project] == nil {
			roots = append(roots, project)
		}
		named[project] = append(named[project], abs)
	}
	return roots, named, nil
}

func (p *plan) addProject(project root, named []string) error {
	tree := p.snapshot.Tree(project.abs, project.depth, named)
	repository, ok := nearestWith(p.snapshot, project.abs, repositoryMarkers)
	if !ok {
		repository = project.abs
	}
	p.repositories = append(p.repositories, repository)
	units := map[*config.Config]*unit{}
	for _, start := range named {
		if err := p.noteUnreadable(tree, start); err != nil {
			return err
		}
		for _, path := range tree.Under(start) {
			if !source.IsCode(path) {
				continue
			}
			abs := tree.Abs(path)
			settings, err := p.configOf(abs)
			if err != nil {
				return err
			}
			if p.owners[abs] != nil || p.excludes(settings, start, abs) {
				continue
			}
			if units[settings] == nil {
				units[settings] = &unit{tree: tree, config: settings, repository: repository}
				p.units = append(p.units, units[settings])
			}
			units[settings].targets = append(units[settings].targets, path)
			p.owners[abs] = units[settings]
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

// configOf gives the configuration of a file, under the request's overrides.
func (p *plan) configOf(abs string) (*config.Config, error) {
	found := p.fixed
	if found == nil {
		var err error
		if found, err = p.finder.For(filepath.Dir(abs)); err != nil {
			return nil, err
		}
	}
	if p.overridden[found] == nil {
		p.overridden[found] = found.With(p.request.Overrides)
	}
	return p.overridden[found], nil
}
