package precision

import (
	"fmt"
	"slices"

	"gradvet/internal/site"
)

// Reason is a way in which the analysis comes not to know something.
type Reason uint8

// The reasons.
const (
	Undetermined Reason = iota
	Unmodelled
	Unimported
	UnknownCallee
	UnknownName
	NeverSet
	MissingKey
	OpenArgument
	UnreadFile
	Widened
	Sampled
	Abandoned
	TooDeep
	Damaged
	BudgetSpent
	SettingsDropped
	Withheld
	Speculative
	Stopped
	NoGraph
	Guessed
	Uncalled
	Unexplored
	Unreached
	Elsewhere
	Patched
)

var reasons = [...]struct{ name, message string }{
	Undetermined:    {"undetermined", "the value of %s could not be worked out"},
	Unmodelled:      {"unmodelled", "%s is from a library without a model"},
	Unimported:      {"unimported", "the module %s was not found"},
	UnknownCallee:   {"unknown-callee", "what %s calls is not known"},
	UnknownName:     {"unknown-name", "%s looks up a name that is not known"},
	NeverSet:        {"never-set", "nothing was seen to set the attribute %s"},
	MissingKey:      {"missing-key", "nothing was seen to set the key %s"},
	OpenArgument:    {"open-argument", "no launch gives the argument %s a value"},
	UnreadFile:      {"unread-file", "the file that %s reads was not found"},
	Widened:         {"widened", "%s can have too many values to follow"},
	Sampled:         {"sampled", "%s needs an item that a sampled loop left out"},
	Abandoned:       {"abandoned", "the call of %s cost too much to follow"},
	TooDeep:         {"too-deep", "the call of %s is nested too deeply to follow"},
	Damaged:         {"damaged", "%s does not parse"},
	BudgetSpent:     {"budget", "the run's budget was spent at %s"},
	Withheld:        {"withheld", "a possible fault is not reported, since it hangs on %s"},
	Speculative:     {"speculative", "a possible fault at %s is shown only with --speculative"},
	SettingsDropped: {"settings-dropped", "from %s on, only the shipped settings were followed"},
	NoGraph:         {"no-graph", "no parameter was seen to reach the loss of %s"},
	Guessed:         {"guessed", "what %s calls was guessed from its name"},
	Uncalled:        {"uncalled", "no script was seen to call %s"},
	Unexplored:      {"unexplored", "no explored setting gets past %s"},
	Unreached:       {"unreached", "the run does not get as far as %s"},
	Elsewhere:       {"elsewhere", "under the explored settings, %s does not lead here"},
	Patched:         {"patched", "%s replaces a library's `forward`, and was not run"},
	Stopped:         {"stopped", "the program seems to stop at %s"},
}

func (r Reason) String() string { return reasons[r].name }

// Loss says where and why something became unknown. Whatever is computed from an unknown has the same Loss.
type Loss struct {
	Reason Reason
	// At is in the project's own code, and nil if none was running.
	At *site.Site
	// Subject names what is not known. If it is empty, the code at At does.
	Subject string
}

// Message words the reason for a subject.
func (r Reason) Message(subject string) string { return fmt.Sprintf(reasons[r].message, subject) }

// IsData reports whether a tensor that is unknown for this reason is input, rather than the work of lost code.
func (l *Loss) IsData() bool {
	return l == nil || slices.Contains([]Reason{Undetermined, Unmodelled, OpenArgument, UnreadFile, Widened}, l.Reason)
}
