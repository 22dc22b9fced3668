// Package engine chooses the roots of a project, runs them, and hands their events to the rules.
package engine

import (
	"path"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Options say what to look for and what is known beyond the project's files.
type Options struct {
	Analyzers []*analysis.Analyzer
	// Unselected are further rules, which only judge the trials of fixes.
	Unselected []*analysis.Analyzer
	// TorchVersion, such as "2.4", overrides the project's pins.
	TorchVersion string
	// Installed holds the active environment's versions, used where the project pins none.
	Installed settings.Versions
	// Src lists further import roots, relative to the project.
	Src []string
	// Distributed says whether jobs start as several processes; nil leaves it to the launch scripts.
	Distributed *bool
	// Nested takes the place of TorchVersion and Distributed, and adds to Src, for the roots in or below some folders.
	Nested map[string]FolderOptions
	// Named lists, sorted, the files that the user asks about. Launches and configurations that use them run first,
	// and the roots that cannot touch them do not run.
	Named []string
	// Jobs are run with exactly their settings. OnlyJobs leaves out every other root.
	Jobs     []*settings.Launch
	OnlyJobs bool
	// ImportedOnly holds files that are not scripts, and that count only once a run has read them.
	ImportedOnly map[string]bool
	// Crash takes a crash as a fact: findings that rest on more assumptions than usual are kept, once for each stack.
	Crash *Crash
	// Progress, if set, is called after each root, from any goroutine.
	Progress func(done, total int)
	// Provisional lets the analysis after an edit rerun only the roots that bear most on the edited functions.
	Provisional bool
}

// FolderOptions are those of Options that can differ within a project.
type FolderOptions struct {
	TorchVersion string
	Src          []string
	Distributed  *bool
}

// forFile gives the options of the nearest folder that has its own.
func (o Options) forFile(file string) FolderOptions {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if nested, ok := o.Nested[dir]; ok {
			return nested
		}
	}
	return FolderOptions{TorchVersion: o.TorchVersion, Distributed: o.Distributed}
}

// Result is the outcome for a project: one finding for each cause, sorted by place.
type Result struct {
	Findings []finding.Finding
	// Steps lists the training steps, by place.
	Steps []Step
	// Unfinished lists the training scripts that were cut short.
	Unfinished []Unfinished
	// Backwards lists every backward call in the project.
	Backwards []Backward
	Skipped   []Skipped
	// Used holds the files that the runs read or were launched by.
	Used map[string]bool
	// Sought lists the modules, by path without a suffix, and the settings files that runs looked for in vain.
	Sought []string
	// Failures are internal errors. Each cost one root.
	Failures []error
	// Provisional says that some roots have yet to be run on the edited code. An analysis without that option does so.
	Provisional bool
	Torch       TorchVersion
	Inspector   Inspector
}

// Backward tells how well one backward call was understood.
type Backward struct {
	At source.Span
	// Obstacle is why no run reached the call with a known graph; empty if one did.
	Obstacle string
}

// Skipped names a file, or a part of one, that was not analysed.
type Skipped struct {
	Path, Reason string
	// LoadedBy is, for a configuration file, that of the root whose run loaded it.
	LoadedBy string
	// MayBeData says that such a file is beyond the limits of a configuration, and so needs no mending.
	MayBeData bool
	// Completed says that the part is a half-typed line, which was analysed as far as it goes.
	Completed bool
}
