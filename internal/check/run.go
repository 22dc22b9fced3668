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

// unitState is what a unit keeps from one snapshot to the next.
type unitState struct {
	engine Engine
	// comments holds the suppression comments of each target of the last run.
	comments map[*source.File][]suppress.Comment
	// uncovered are the passed-over modules and settings files that runs have asked for.
	uncovered []string
}

func (c *Checker) state(u *unit) *unitState {
	if c.states[u.root] == nil {
		c.states[u.root] = &unitState{engine: c.newEngine()}
	}
	return c.states[u.root]
}

// keepStatesOf frees the engines of projects that are no longer checked.
func (c *Checker) keepStatesOf(units []*unit) {
	kept := map[root]*unitState{}
	for _, u := range units {
		kept[u.root] = c.states[u.root]
	}
	c.states = kept
}

// outcome is a unit's result before any filter.
type outcome struct {
	engine.Result
	comments map[*source.File][]suppress.Comment
}

func (c *Checker) run(ctx context.Context, p *plan, u *unit) (outcome, error) {
	result, err := c.analyse(ctx, p, u, func(*engine.Options) {})
	if err != nil {
		return outcome{}, err
	}
	state := c.state(u)
	comments, unread := readTargets(ctx, u, state.comments)
	if p.request.onlyJobs() {
		unread = nil // The engine names those that the jobs need.
	}
	state.comments, result.Skipped = comments, slices.Concat(result.Skipped, unread)
	return outcome{result, comments}, ctx.Err()
}

// analyse runs the engine, and again for as long as its runs ask for files that were passed over.
// Those that a run then uses are checked like any other.
func (c *Checker) analyse(ctx context.Context, p *plan, u *unit, adjust func(*engine.Options)) (engine.Result, error) {
	state := c.state(u)
	u.tree, state.uncovered = u.listed.Uncover(state.uncovered)
	for {
		options := c.options(p, u)
		adjust(&options)
		result, err := state.engine.Analyze(ctx, u.tree, options)
		if err != nil {
			return result, err
		}
		wider, found := u.tree.Uncover(result.Sought)
		if len(found) == 0 {
			return result, p.addTargets(u, func(path string) bool { return options.ImportedOnly[path] && result.Used[path] })
		}
		u.tree, state.uncovered = wider, append(state.uncovered, found...)
	}
}

// readTargets reads the checked code in parallel, for their comments and to name those that cannot be used.
func readTargets(ctx context.Context, u *unit, known map[*source.File][]suppress.Comment) (map[*source.File][]suppress.Comment, []engine.Skipped) {
	comments := make(map[*source.File][]suppress.Comment, len(u.targets))
	var unread []engine.Skipped
	var mu sync.Mutex
	var readers sync.WaitGroup
	count := min(runtime.GOMAXPROCS(0), 8)
	for first := range count {
		readers.Go(func() {
			for i := first; i < len(u.targets) && ctx.Err() == nil; i += count {
				if !source.IsCode(u.targets[i]) {
					continue
				}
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
