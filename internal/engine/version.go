package engine

import (
	"fmt"

	"gradvet/internal/settings"
)

// TorchVersion is the release of PyTorch that a run assumed.
type TorchVersion struct {
	// Range is such as "2.4" or ">= 2.2"; it is empty if nothing says.
	Range string
	// Source is the project path of the file that pins it, "the configuration" or "the environment".
	Source string
}

func describeVersion(versions settings.Versions, configured bool) TorchVersion {
	allowed, known := versions["torch"]
	if !known {
		return TorchVersion{}
	}
	spell := func(v settings.Version) string {
		if v.Minor == settings.LastMinor {
			return fmt.Sprintf("%d.x", v.Major)
		}
		return fmt.Sprintf("%d.%d", v.Major, v.Minor)
	}
	described := TorchVersion{spell(allowed.Min) + " to " + spell(allowed.Max), "the environment"}
	switch (settings.Version{}) {
	case allowed.Max:
		described.Range = ">= " + spell(allowed.Min)
	case allowed.Min:
		described.Range = "<= " + spell(allowed.Max)
	}
	if allowed.Min == allowed.Max {
		described.Range = spell(allowed.Min)
	}
	if configured {
		described.Source = "the configuration"
	} else if allowed.At.File != nil {
		described.Source = allowed.At.File.Path
	}
	return described
}

// torchVersion is that of the first root that trains, or else of the first.
func (s *session) torchVersion() (version TorchVersion) {
	for i, r := range s.roots {
		if o := s.outcomes[r]; len(o.trail.steps) > 0 {
			return o.torch
		} else if i == 0 {
			version = o.torch
		}
	}
	return version
}
