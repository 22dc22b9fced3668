package distributed

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// Branches is told of the condition of an if statement.
func (pg *Group) Branches(condition guard.Guard) {
	if pg.Guards.Mentions(condition, guard.Rank) && !pg.In.InLibrary() {
		pg.Log.Add(&event.RankTest{Moment: pg.Now()})
	}
}

// Leaves is told of the paths that skip the rest of a loop or a function, or stop the program.
func (pg *Group) Leaves(paths guard.Guard, stops bool) {
	if pg.Guards.Mentions(paths, guard.Rank) || pg.Initialized != guard.False && pg.Guards.Mentions(paths, guard.Opaque) {
		exit := &event.Exit{Moment: pg.Now(), Stops: stops}
		exit.Guard = paths
		pg.Log.Add(exit)
	}
}

// seed notices a seed that depends on the rank.
func (pg *Group) seed(call py.Args) py.Value {
	pg.tensors.SeedsDiffer = pg.tensors.SeedsDiffer || slices.ContainsFunc(pg.In.Alternatives(call.At(0)), func(a py.Guarded) bool {
		return pg.Guards.Mentions(a.Guard, guard.Rank)
	})
	return pg.In.Derived()
}
