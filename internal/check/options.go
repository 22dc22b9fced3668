package check

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/engine"
	"gradvet/internal/settings"
	"gradvet/internal/source"
	"gradvet/internal/suppress"
)

// options lets one analysis serve all the configurations of a project: it runs
// each rule that some checked file wants, and each root under its own folder's settings.
func (c *Checker) options(p *plan, u *unit) engine.Options {
	top := p.folderOptions(u, u.root.abs)
	options := engine.Options{
		TorchVersion: top.TorchVersion, Distributed: top.Distributed, Src: top.Src, Progress: p.request.Progress,
		Nested: map[string]engine.FolderOptions{}, ImportedOnly: map[string]bool{}, Jobs: u.jobs, OnlyJobs: p.request.onlyJobs(),
	}
	for _, file := range u.tree.Paths() {
		if name := path.Base(file); (name == config.OwnFile || name == config.Pyproject) && name != file {
			options.Nested[path.Dir(file)] = p.folderOptions(u, u.tree.Abs(path.Dir(file)))
		}
		if u.tree != u.listed && !u.listed.Has(file) {
			options.ImportedOnly[file] = true
		}
	}
	configs := map[*config.Config]bool{}
	for _, file := range u.targets {
		if !options.ImportedOnly[file] {
			configs[p.targets[u.tree.Abs(file)].config] = true
			options.Named = append(options.Named, file)
		}
	}
	if slices.Sort(options.Named); slices.Contains(u.named, u.root.abs) {
		options.Named = nil
	}
	for settings := range configs {
		// Git may ignore the configuration itself, which is then not among the paths.
		if dir, inside := source.Within(u.root.abs, filepath.Dir(settings.Path)); inside && dir != "." {
			options.Nested[dir] = p.folderOptions(u, filepath.Dir(settings.Path))
		}
	}
	for _, rule := range c.rules {
		for settings := range configs {
			if rule != suppress.Unused && settings.Enables(rule) {
				options.Analyzers = append(options.Analyzers, rule)
				break
			}
		}
		if rule != suppress.Unused && !rule.OffByDefault && !slices.Contains(options.Analyzers, rule) {
			options.Unselected = append(options.Unselected, rule)
		}
	}
	if !p.request.Isolated {
		options.Installed = p.installed(u)
	}
	options.Provisional = p.request.Provisional
	return options
}

// installed reads the versions in the environment that the user chose, or else in the active virtual one,
// the project's .venv, or conda's, whose base is often active without being meant.
func (p *plan) installed(u *unit) settings.Versions {
	prefix := cmp.Or(p.request.Environment, os.Getenv("VIRTUAL_ENV"))
	if own := filepath.Join(u.root.abs, ".venv"); prefix == "" && p.snapshot.IsFolder(own) {
		prefix = own
	}
	return settings.Installed(cmp.Or(prefix, os.Getenv("CONDA_PREFIX")))
}

// folderOptions takes the defaults for a bad configuration. One that governs a checked file has already failed the plan.
func (p *plan) folderOptions(u *unit, folder string) engine.FolderOptions {
	found, _ := p.configOf(folder)
	found = cmp.Or(found, (&config.Config{}).With(p.request.Overrides))
	options := engine.FolderOptions{TorchVersion: found.TorchVersion, Distributed: found.Distributed}
	for _, src := range found.Src {
		options.Src = append(options.Src, source.Relative(u.root.abs, src))
	}
	return options
}
