// Package engine chooses the roots of a project, runs them, and hands their events to the rules.
package engine

import (
	"context"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Options say what to look for and what is known beyond the project's files.
type Options struct {
	Analyzers []*analysis.Analyzer
	// TorchVersion, such as "2.4", overrides the project's pins.
	TorchVersion string
	// Installed holds the active environment's versions, used where the project pins none.
	Installed settings.Versions
	// Src lists further import roots, relative to the project.
	Src []string
	// Distributed says whether jobs start as several processes; nil leaves it to the launch scripts.
	Distributed *bool
	// Focus limits the work to roots that can reach these paths. Nil means the whole project.
	Focus []string
	// Crashed takes a crash as a fact: findings that rest on more assumptions than usual are kept.
	Crashed bool
	// Progress, if set, is called after each root, from any goroutine.
	Progress func(done, total int)
}

// Result is the outcome for a project: one finding for each cause, sorted by place.
type Result struct {
	Findings []finding.Finding
	// Backwards lists every backward call in the project.
	Backwards []Backward
	Skipped   []Skipped
	// Failures are internal errors. Each cost one root.
	Failures []error
}

// Backward tells how well one backward call was understood.
type Backward struct {
	At source.Span
	// Obstacle is why no run reached the call with a known graph; empty if one did.
	Obstacle string
}

// Skipped names a file, or a part of one, that was not analysed.
type Skipped struct{ Path, Reason string }

// Engine analyses successive states of one project, and reruns only the roots that read a changed file.
// Calls must not overlap. The zero Engine is ready for use.
type Engine struct{}

// Analyze runs the rules. Its only error is the context's.
func (e *Engine) Analyze(ctx context.Context, project source.Project, options Options) (Result, error) {
	return Result{}, ctx.Err()
}

// TensorFacts is what is certain of the tensor that an expression gives.
type TensorFacts struct {
	At source.Span
	// Facts are short sentences in Markdown; none if nothing is known.
	Facts []string
}

// Describe tells what is known of the tensor named at a byte offset of a file's Text.
func (e *Engine) Describe(ctx context.Context, project source.Project, options Options, path string, offset int) (TensorFacts, error) {
	return TensorFacts{}, ctx.Err()
}
