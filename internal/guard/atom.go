package guard

import "gradvet/internal/source"

// Kind says what an atom stands for, and so what a finding may assume of it.
type Kind uint8

// The kinds of atom.
const (
	// Change: one setting differs from its shipped value. At most one such atom is true.
	Change Kind = 1 << iota
	// Selection: which value a changed setting has.
	Selection
	// Environment: how the job is started, and with which versions.
	Environment
	// Rank: which process this is.
	Rank
	// Schedule: a test that is known to differ between the passes of a loop.
	Schedule
	// Opaque: a test of data, or of something unknown.
	Opaque
	// Unproven: a fact that later use may confirm. Without that, a finding must hold either way.
	Unproven
)

// SettingType is the type of a setting's shipped value.
type SettingType uint8

// The types that rules tell apart.
const (
	OtherSetting SettingType = iota
	// Switch is a boolean, or a number that ships as zero.
	Switch
	Integer
	Text
)

// Atom is a condition that the analysis cannot decide.
type Atom struct {
	Kind Kind
	// At is the test, or the place that sets the setting.
	At source.Span
	// WhenTrue and WhenFalse word the condition for a finding. Empty means that it goes without saying.
	WhenTrue, WhenFalse string
	// Implies is the wording of another condition that goes without saying where this one is true.
	Implies string
	// Presumed marks an Environment atom that no finding may take for false.
	Presumed bool
	// Setting names the setting of a Change atom.
	Setting string
	// Changes is the type of that setting.
	Changes SettingType
	// Shipped words the value of a setting that a script or configuration file sets.
	Shipped string
	// IsOff says that this shipped value is false, zero or None.
	IsOff bool
	// Recurs marks a Schedule atom that is sure to take both values in a long run.
	Recurs bool
	// Unlikely marks an Opaque atom that it is no guess to take for false.
	Unlikely bool
	// FailsAtEnd marks a Schedule atom that is false for the true index of its pass, which is a loop's last.
	FailsAtEnd bool
	// OpenAtEnd marks a Schedule atom for a remainder that may or may not fit that index.
	OpenAtEnd bool
	// Vague marks an Opaque atom that stands for a condition too complex to keep, or too far-fetched to guess. It counts as two guesses.
	Vague bool
	// ByChance marks an Opaque atom that a random draw decides, with both outcomes possible.
	ByChance bool
	// Abandoned marks a test of what a function of the project returned, whose code was not followed.
	Abandoned bool
	// InLibrary marks a test that the model of a library makes, in a call by the project.
	InLibrary bool
	// Launch marks the atoms that say how the job is started.
	Launch Launch
	// PerRank marks a test whose outcome can differ between the processes of one job.
	PerRank bool

	confirmed bool
	test      *writtenTest
}

// Launch is what an atom says about the start of a job.
type Launch uint8

const (
	// Launched is true if a distributed launcher starts the job.
	Launched Launch = iota + 1
	// LoneProcess is true if that launcher starts a single process.
	LoneProcess
)

// New adds an atom and returns the guard "it is true".
func (t *Table) New(atom Atom) Guard {
	level := int32(changeLevel - 1 - len(t.atoms))
	t.atoms = append(t.atoms, &atom)
	if atom.Kind == Opaque {
		t.opaques++
	}
	if atom.Kind == Change {
		level = changeLevel | int32(len(t.atoms)-1)
	}
	g := t.make(level, False, True)
	if atom.Presumed {
		t.presumed = t.And(t.presumed, g)
	}
	return g
}

// Confirm records evidence for the Unproven atom that New returned as g.
func (t *Table) Confirm(g Guard) {
	if t.nodes[g].ways == 1 && t.top(g).Kind == Unproven {
		t.confirm(t.top(g))
	}
}

func (t *Table) confirm(atom *Atom) {
	if !atom.confirmed {
		atom.confirmed = true
		clear(t.proven)
	}
}

// Mentions reports whether g depends on an atom of one of the kinds.
func (t *Table) Mentions(g Guard, kinds Kind) bool { return t.nodes[g].kinds&kinds != 0 }

func (t *Table) top(g Guard) *Atom { return t.atomAt(t.nodes[g].level) }

func (t *Table) atomAt(level int32) *Atom {
	if level&changeLevel != 0 {
		return t.atoms[level&^changeLevel]
	}
	return t.atoms[changeLevel-1-level]
}

// Opaques counts the Opaque atoms so far.
func (t *Table) Opaques() int { return t.opaques }
