package event

import (
	"slices"

	"gradvet/internal/site"
)

// Probe is a question about a value, which the trial of a fix has written into the code.
type Probe struct {
	Site *site.Site
	// Holds is the answer, as of the end of the run.
	Holds bool
	// Once says that it need hold only on one of the occasions on which the code runs.
	Once bool
}

// Redirected is a write that a fix has turned away from a tensor, and onto a new one.
type Redirected struct {
	Site *site.Site
	// Holders are the stores that had put the old tensor's memory somewhere.
	Holders []Holder
}

// Holder is a store of a tensor.
type Holder struct {
	*site.Store
	// IsVariable says that a variable has the tensor, and not an object or a container.
	IsVariable bool
}

// IsMetadata reports whether an attribute or a method of a tensor tells nothing of its values.
func IsMetadata(name string) bool {
	return slices.Contains([]string{"shape", "size", "dim", "ndim", "dtype", "device"}, name)
}
