package check

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"gradvet/internal/config"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Coverage counts training steps.
type Coverage struct{ Followed, Total int }

func (c *Coverage) add(step engine.Step) {
	if c.Total++; step.State == engine.Followed {
		c.Followed++
	}
}

// Coverage counts the result's steps.
func (r *Result) Coverage() (all Coverage) {
	for _, step := range r.Steps {
		all.add(step)
	}
	return all
}

// Shortfall is a coverage below what was asked for.
type Shortfall struct {
	Coverage
	// Required is a percentage.
	Required float64
	// Config is the file that asks for it, or empty for the command line.
	Config string
}

// addSteps takes the steps that lie in a checked file, or that a checked script reaches. Files that have neither,
// such as a model's, are checked only through the project's other steps, so then those count.
func (g *gatherer) addSteps(u *unit, analysed engine.Result) {
	isTarget := func(file *source.File) bool { return file != nil && g.plan.targets[file.Abs].unit == u }
	isLeftOut := func(file *source.File) bool {
		return !isTarget(file) && (g.plan.targets[file.Abs].unit != nil || g.configOf(file).Exclude.Match(file.Abs))
	}
	isOwn := func(step engine.Step) bool { return isTarget(step.At.File) || isTarget(step.Entry) }
	steps := slices.DeleteFunc(slices.Clone(analysed.Steps), func(step engine.Step) bool { return isLeftOut(step.At.File) })
	hasOwn := slices.ContainsFunc(steps, isOwn)
	for _, step := range steps {
		if isOwn(step) || !hasOwn {
			g.result.Steps = append(g.result.Steps, step)
		}
	}
	for _, script := range analysed.Unfinished {
		if isTarget(script.Entry) || !hasOwn && !isLeftOut(script.Entry) {
			g.result.Unfinished = append(g.result.Unfinished, script)
		}
	}
}

// configOf takes the defaults for a bad configuration, which here governs no checked file.
func (g *gatherer) configOf(file *source.File) *config.Config {
	found, _ := g.plan.configOf(filepath.Dir(file.Abs))
	return cmp.Or(found, &config.Config{})
}

// shortfalls holds the steps under each configuration to its min-coverage, or all steps to the request's.
// Where there is no step at all, nothing was followed.
func (g *gatherer) shortfalls() (missed []Shortfall) {
	demands := map[string]*Shortfall{}
	demandOf := func(settings *config.Config) *Shortfall {
		asked := Shortfall{Required: settings.MinCoverage, Config: settings.Path}
		if required := g.plan.request.MinCoverage; required != nil {
			asked = Shortfall{Required: *required}
		}
		demands[asked.Config] = cmp.Or(demands[asked.Config], &asked)
		return demands[asked.Config]
	}
	for _, step := range g.result.Steps {
		demandOf(g.configOf(step.At.File)).add(step)
	}
	if len(g.result.Steps) == 0 {
		demandOf(&config.Config{})
		for _, settings := range g.result.configs {
			demandOf(settings)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(demands)) {
		if demand := demands[path]; 100*float64(demand.Followed) < demand.Required*float64(max(demand.Total, 1)) {
			missed = append(missed, *demand)
		}
	}
	return missed
}
