// Package plan chooses the roots of a project: the independent runs that between them reach its training code.
// It decides from syntax trees and their summaries, so layout, comments and annotations have no effect.
package plan

import (
	"fmt"
	"slices"

	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

// Kind says how a root is started.
type Kind uint8

const (
	// Script runs a file as the main program, or calls the function of a console script.
	Script Kind = iota
	// Function calls a function, or a method of a newly built object.
	Function
	// Hook hands a class to the framework whose hook it defines.
	Hook
	// Module trains a module on its own.
	Module
)

// Root is one independent run. It stays equal to itself for as long as its file and launch are unchanged.
type Root struct {
	Kind     Kind
	File     *project.File
	Launch   *settings.Launch
	Function *syntax.Function
	// Config is the file that a script is given, where no launch says which.
	Config string
	// Selections give string settings other values. Those in use come first.
	Selections [2]Selection
	// Confirms says that the run only seeks a script for findings that made-up callers have shown. Its others are dropped.
	Confirms bool
	// Trains says that the code may lead to a backward. It then gets a larger budget, and gradients are on.
	Trains bool
	// ShippedOnly spares a root the changed settings, which the first launches of its script explore.
	ShippedOnly bool
	// Console is the function that a console script calls, where no launch names it.
	Console string
	// Launched runs a notebook as if a distributed launcher might start it.
	Launched bool
	// State is set for a module that is called twice before one backward.
	State State
}

// State is a parameter of forward that gets what the previous call returned: the item at Position, or all of it if that is negative.
type State struct {
	Parameter string
	Position  int
}

// Entry is the dotted name of the function that a script's run calls, or "" if the file runs as the main program.
func (r Root) Entry() string {
	if r.Launch != nil {
		return r.Launch.Function
	}
	return r.Console
}

// IsJob reports whether the user named the root's command, which then runs with exactly its settings.
func (r Root) IsJob() bool { return r.Launch != nil && r.Launch.IsJob }

// IsTrainingScript reports whether the root is a script that can lead to a training step, and no test.
func (r Root) IsTrainingScript() bool {
	return r.Kind == Script && r.Trains && !source.IsTest(r.File.Path)
}

// Budget is the number of steps that the root may take.
func (r Root) Budget() int {
	switch {
	case r.Kind == Script && (r.Trains || isNotebook(r.File)):
		return precision.TrainingScriptSteps
	case r.Kind == Function && source.IsTest(r.File.Path):
		return precision.TestSteps
	case r.Kind == Module:
		return precision.ModuleSteps
	}
	return precision.RootSteps
}

// Selection is a value for a string setting.
type Selection struct{ Setting, Value string }

// Selected lists the selections in use.
func (r Root) Selected() []Selection {
	return slices.DeleteFunc(r.Selections[:], func(s Selection) bool { return s == Selection{} })
}

func (r Root) String() string {
	switch selected := r.Selected(); {
	case len(selected) > 0:
		base := r
		base.Selections = [2]Selection{}
		return fmt.Sprint(base.String(), " ", selected)
	case r.Config != "":
		return r.File.Path + " with " + r.Config
	case r.Launched:
		return r.File.Path + " under a launcher"
	case r.Console != "":
		return r.File.Path + " as the console script " + r.Console
	case r.State.Parameter != "":
		return r.File.Path + " " + r.Function.Class.Target.ID + ".forward with its state"
	case r.IsJob():
		return r.File.Path + " as a job"
	case r.Launch != nil && r.Launch.At.File != nil:
		at := r.Launch.At
		return fmt.Sprintf("%s from %s:%d", r.File.Path, at.File.Path, at.File.Position(at.Start).Line)
	case r.Function != nil && r.Function.Class != nil:
		return r.File.Path + " " + r.Function.Class.Target.ID + "." + r.Function.Name
	case r.Function != nil:
		return r.File.Path + " " + r.Function.Name
	}
	return r.File.Path + " as a script"
}

// Reach is what the runs so far have done. Later roots are only for what is left.
type Reach struct {
	// Entered holds the functions that ran; Trained those whose operations a backward ran.
	Entered, Trained map[*syntax.Function]bool
	// TrainedByScripts is the part of Trained that is due to scripts, other than tests.
	TrainedByScripts map[*syntax.Function]bool
	// Backwards tells, for each call on the way to a backward, whether its graph was known.
	Backwards map[syntax.Node]bool
	// Among holds the files in which roots are wanted.
	Among Files
}

// perFile gathers what each file gives, in order of path. It works on all processors, since most of the work is parsing.
func perFile[T any](index *project.Index, find func(*project.File) []T) []T {
	found := make([][]T, len(index.Files))
	project.Parallel(len(found), func(i int) { found[i] = find(index.Files[i]) })
	return slices.Concat(found...)
}
