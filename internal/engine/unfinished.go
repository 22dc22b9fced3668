package engine

import (
	"slices"

	"gradvet/internal/source"
)

// Unfinished is a training script of which a run was cut short. The steps' states do not show that, if other runs followed them.
type Unfinished struct {
	Entry *source.File
	// Obstacle is nil if the run ended, and judging it cost too much.
	Obstacle *Obstacle
}

func (s *session) unfinished() (scripts []Unfinished) {
	for _, r := range s.roots {
		o := s.outcomes[r]
		isListed := func(script Unfinished) bool { return script.Entry == r.File.File }
		switch {
		case !s.isEntry(r) || !r.Trains || o.failure != nil || slices.ContainsFunc(scripts, isListed):
		case o.cutShort != nil:
			scripts = append(scripts, Unfinished{r.File.File, o.trail.stop})
		case o.course == nil:
			scripts = append(scripts, Unfinished{Entry: r.File.File})
		}
	}
	return scripts
}
