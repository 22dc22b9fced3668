package event

import "slices"

// Detail is a set of the kinds of event that are costly to gather.
type Detail uint8

// The details.
const (
	// Modes is ModeSet and ModeUsed.
	Modes Detail = 1 << iota
	// Stores is Stored and ModelCalled.
	Stores
	// PlainAttributes is PlainAttribute.
	PlainAttributes
	// StateDicts is StateDictUsed.
	StateDicts
)

// Request names events that are logged only for a rule which asks for them.
type Request struct {
	Details Detail
	// Operations are the names of those for which Applied is logged.
	Operations []string
}

// Request asks for more events. It must be called before any code runs.
func (l *Log) Request(more Request) {
	l.requested.Details |= more.Details
	l.requested.Operations = append(l.requested.Operations, more.Operations...)
}

// Wants reports whether a rule has asked for a detail.
func (l *Log) Wants(detail Detail) bool { return l.requested.Details&detail != 0 }

// WantsOperation reports whether a rule has asked for an operation.
func (l *Log) WantsOperation(name string) bool { return slices.Contains(l.requested.Operations, name) }
