// Package finding defines what a rule reports. One value feeds every output format.
package finding

import (
	"cmp"
	"context"
	"strings"

	"gradvet/internal/source"
)

// Severity says how sure it is that the project fails.
type Severity uint8

const (
	// Warning fails under the stated conditions, or silently trains wrong.
	Warning Severity = iota
	// Error fails as the project is shipped.
	Error
)

func (s Severity) String() string {
	if s == Error {
		return "error"
	}
	return "warning"
}

// MaxTrace is the most steps that a trace may have.
const MaxTrace = 8

// Finding is one cause of one failure.
type Finding struct {
	Rule     string
	Severity Severity
	// Message stands alone, with code between backticks.
	Message string
	// At is the code to change.
	At source.Span
	// Formerly holds the places at which released versions report the finding, if that is not At. Comments and baselines know it by those too.
	Formerly []source.Span
	// Folded holds the places of further findings of the same cause, which this one stands for.
	Folded []source.Span
	// Predicts is the error that PyTorch raises; empty for a silent fault.
	Predicts   string
	Conditions []string
	// AssumedCaller says that only a caller which gradvet made up showed the fault.
	AssumedCaller bool
	// Speculative says that findings of its kind are too often false, or harmless, to be shown unasked.
	Speculative bool
	// Trace leads to the failure, in execution order. A step may lie at At itself.
	Trace []Step
	Help  string
	// Fixes are alternatives, best first. Those that a rule proposes are held back in Trial.
	Fixes []Fix
	// Trial is nil once the fixes are settled.
	Trial Trial
	// Inputs are the launch scripts and configuration files of the runs that fail so, by sorted project path.
	Inputs []string
	// Evidence lets a crash log be matched with the finding.
	Evidence Evidence
}

// When joins the conditions into one clause. It is empty if there are none.
func (f *Finding) When() string { return strings.Join(f.Conditions, " and ") }

// Headline is the message with its conditions, without which it may not be true.
func (f *Finding) Headline() string {
	if len(f.Conditions) == 0 {
		return f.Message
	}
	return f.Message + " (when " + f.When() + ")"
}

// MoveTo gives the finding a better place than the one at which it was released.
func (f *Finding) MoveTo(at source.Span) {
	if at != f.At {
		f.At, f.Formerly = at, []source.Span{f.At}
	}
}

// Trial finds out which of the proposed fixes are right. It takes as long as an analysis, and is safe for concurrent use.
type Trial interface {
	// Run gives the fixes that passed. Its only error is the context's.
	Run(ctx context.Context) ([]Fix, error)
	// ProposesSafe reports whether Run can give a safe fix.
	ProposesSafe() bool
	// IsCostly reports whether Run repeats a long analysis.
	IsCostly() bool
}

// SettleFixes runs the trial, if there is one, and keeps the fixes that pass it.
func (f *Finding) SettleFixes(ctx context.Context) error {
	if f.Trial == nil {
		return nil
	}
	fixes, err := f.Trial.Run(ctx)
	if err == nil {
		f.Fixes, f.Trial = fixes, nil
	}
	return err
}

// Step is one place on the way to a failure.
type Step struct {
	At      source.Span
	Message string
}

// Fix is a set of edits that removes a finding. They may lie in other files than the finding.
type Fix struct {
	Title string
	// Safe is false where the fix can change gradients or keep a graph alive.
	Safe  bool
	Edits []Edit
	// Fallback says that the fix is offered only if none before it is.
	Fallback bool
}

// Edit replaces the text of a span; an empty span inserts.
type Edit struct {
	At   source.Span
	Text string
	// Probed, if set, stands for Text in the trial. It has calls that ask the run about values.
	Probed string
}

// CompareEdits orders edits by file and place.
func CompareEdits(a, b Edit) int {
	return cmp.Or(cmp.Compare(a.At.File.Abs, b.At.File.Abs), cmp.Compare(a.At.File.Path, b.At.File.Path),
		cmp.Compare(a.At.Start, b.At.Start), cmp.Compare(a.At.End, b.At.End))
}

// Evidence is what a traceback of the predicted crash would show.
type Evidence struct {
	// Stack holds the project's calls down to the one that raises, outermost first.
	Stack []source.Span
	// Node names the autograd node that made the offending tensor, such as ReluBackward0.
	Node string
	// Parameter is the dotted name of the parameter at fault.
	Parameter string
	// Operands has, for each argument of a refused call, the ways in which a message can spell its size, dtype or device.
	Operands [][]string
	// Doubt weighs what the finding assumes; less is better. It is set only when a crash is explained.
	Doubt int
}
