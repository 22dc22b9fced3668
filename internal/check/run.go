package check

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"gradvet/internal/engine"
	"gradvet/internal/source"
	"gradvet/internal/suppress"
)

type unitKey struct {
	root, config string
}

// unitState is what a unit keeps from one snapshot to the next.
type unitState struct {
	engine Engine
	// comments holds the suppression comments of each target of the last run.
	comments map[*source.File][]suppress.Comment
}

func (u *unit) key() unitKey { return unitKey{u.tree.Root, u.config.Path} }

func (c *Checker) state(u *unit) *unitState {
	if c.states[u.key()] == nil {
		c.states[u.key()] = &unitState{engine: c.newEngine()}
	}
	return c.states[u.key()]
}

// keepStatesOf frees the engines of projects that are no longer checked.
func (c *Checker) keepStatesOf(units []*unit) {
	kept := map[unitKey]*unitState{}
	for _, u := range units {
		kept[u.key()] = c.states[u.key()]
	}
	c.states = kept
}

// outcome is a unit's result before any filter.
type outcome struct {
	engine.Result
	comments map[*source.File][]suppress.Comment
	// enabled tells of each rule whether it ran.
	enabled map[string]bool
}

func (c *Checker) run(ctx context.Context, u *unit, request Request) (outcome, error) {
	state := c.state(u)
	comments, unread := readTargets(ctx, u, state.comments)
	result, err := state.engine.Analyze(ctx, u.tree, c.options(u, request))
	if err != nil {
		return outcome{}, err
	}
	state.comments = comments
	result.Skipped = slices.Concat(result.Skipped, unread)
	enabled := map[string]bool{}
	for _, rule := range c.rules {
		enabled[rule.Name] = u.config.Enables(rule)
	}
	return outcome{result, comments, enabled}, ctx.Err()
}

// readTargets reads the checked files in parallel, for their comments and to name those that cannot be used.
func readTargets(ctx context.Context, u *unit, known map[*source.File][]suppress.Comment) (map[*source.File][]suppress.Comment, []engine.Skipped) {
	comments := make(map[*source.File][]suppress.Comment, len(u.targets))
	var unread []engine.Skipped
	var mu sync.Mutex
	var readers sync.WaitGroup
	count := min(runtime.GOMAXPROCS(0), 8)
	for first := range count {
		readers.Go(func() {
			for i := first; i < len(u.targets) && ctx.Err() == nil; i += count {
				file, err := u.tree.Read(u.targets[i])
				found, isKnown := known[file]
				if err == nil && !isKnown {
					found = suppress.Scan(file)
				}
				mu.Lock()
				if err != nil {
					unread = append(unread, engine.Skipped{Path: u.targets[i], Reason: err.Error()})
				} else {
					comments[file] = found
				}
				mu.Unlock()
			}
		})
	}
	readers.Wait()
	return comments, unread
}

func (c *Checker) options(u *unit, request Request) engine.Options {
	options := engine.Options{
		TorchVersion: u.config.TorchVersion, Distributed: u.config.Distributed,
		Progress: request.Progress,
	}
	for _, rule := range c.rules {
		if rule != suppress.Unused && u.config.Enables(rule) {
			options.Analyzers = append(options.Analyzers, rule)
		}
	}
	for _, folder := range u.config.Src {
		options.Src = append(options.Src, source.Relative(u.tree.Root, folder))
	}
	if !request.Isolated {
		options.Installed = c.installed()
	}
	return options
}
