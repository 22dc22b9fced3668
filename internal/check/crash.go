package check

import (
	"context"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// unfiltered returns a request under which no setting hides a rule or a file.
func (r Request) unfiltered() Request {
	r.Overrides.Select, r.Overrides.Exclude = []string{config.All}, config.Globs{}
	return r
}

// Files lists by absolute path the code of the projects that a request touches. It fails where Check would.
func (c *Checker) Files(snapshot *source.Snapshot, request Request) ([]string, error) {
	plan, err := c.plan(snapshot, request.unfiltered())
	if err != nil {
		return nil, err
	}
	var files []string
	for _, u := range plan.units {
		for _, path := range u.tree.Paths() {
			if source.IsCode(path) {
				files = append(files, u.tree.Abs(path))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// Suspects is Check for a job that did crash. No comment, baseline or selection of rules hides a finding,
// and a cause comes once for each way of reaching it.
func (c *Checker) Suspects(ctx context.Context, snapshot *source.Snapshot, request Request, crash engine.Crash) (*Result, error) {
	plan, err := c.plan(snapshot, request.unfiltered())
	if err != nil {
		return nil, err
	}
	underCrash := func(torchVersion *string, distributed **bool) {
		switch {
		case crash.Overrules:
			*torchVersion, *distributed = request.Overrides.TorchVersion, nil
		case crash.Launched:
			*distributed = &crash.Launched
		}
	}
	g := newGatherer(c, plan)
	for _, u := range plan.units {
		analysed, err := c.analyse(ctx, plan, u, func(options *engine.Options) {
			options.Crash, options.Jobs = &crash, nil
			underCrash(&options.TorchVersion, &options.Distributed)
			for dir, nested := range options.Nested {
				underCrash(&nested.TorchVersion, &nested.Distributed)
				options.Nested[dir] = nested
			}
		})
		if err != nil {
			return nil, err
		}
		g.addSuspects(u, analysed)
	}
	g.result.sort()
	return g.result, nil
}

func (g *gatherer) addSuspects(u *unit, analysed engine.Result) {
	fingerprints := map[findingKey]string{}
	for _, found := range analysed.Findings {
		key := placeKey(found.Rule, found.At)
		if owner := g.plan.targets[key.abs].unit; owner != nil && owner != u {
			continue
		}
		path := source.Relative(u.repository, key.abs)
		if fingerprints[key] == "" {
			fingerprints[key] = g.fingerprints.Next(found.Rule, path, found.At)
		}
		if g.governingConfig(u, found) != nil {
			g.result.Findings = append(g.result.Findings, Finding{found, fingerprints[key], path})
		}
	}
	g.addCoverage(u, outcome{Result: analysed})
}
