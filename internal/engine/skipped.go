package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gradvet/internal/plan"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
)

// skipped names the files that could not be read, and what does not parse in those that the analysis wanted.
func (s *session) skipped() (skipped []Skipped) {
	skipped = s.unreadOfJobs()
	for path, err := range s.index.Unreadable {
		if !s.options.OnlyJobs || s.read[path] {
			skipped = append(skipped, Skipped{Path: path, Reason: err.Error()})
		}
	}
	for _, r := range s.roots {
		for path, fault := range s.outcomes[r].reads.Settings {
			if fault != nil {
				skipped = append(skipped, Skipped{Path: path, Reason: fault.Error(), LoadedBy: r.File.Path, MayBeData: errors.Is(fault, settings.ErrBeyondLimits)})
			}
		}
	}
	for _, file := range s.index.Files {
		if !s.concerns(file) || !s.read[file.Path] && !plan.MayHoldRoot(file) {
			continue
		}
		module, err := file.Parse()
		if err != nil {
			skipped = append(skipped, Skipped{Path: file.Path, Reason: err.Error()})
			continue
		}
		for _, damage := range module.Damage() {
			skipped = append(skipped, Skipped{Path: file.Path, Reason: describeDamage(file, damage), Completed: damage.Completed})
		}
	}
	slices.SortStableFunc(skipped, func(a, b Skipped) int { return cmp.Compare(a.Path, b.Path) })
	return skipped
}

func describeDamage(file *project.File, damage syntax.Damage) string {
	place := file.Place(int(damage.At))
	at := fmt.Sprintf("line %d", place.Line)
	if place.Cell > 0 {
		at = fmt.Sprintf("cell %d, %s", place.Cell, at)
	}
	if damage.BeyondLimits {
		return "the code at " + at + " has a statement that is too long or too deeply nested to analyse"
	}
	return "the code at " + at + " does not parse"
}
