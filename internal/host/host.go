// Package host models what surrounds a run: its command line, its environment,
// the installed versions, and the configuration files that it reads.
package host

import (
	"fmt"
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Files gives a run the project's data files.
type Files interface {
	source.Project
	// Find returns the files that a path may mean, best first, as seen from a folder. A * stands for an unknown part.
	Find(pattern, dir string) []string
	// Load returns nil for a file that cannot be used.
	Load(path string) *settings.Value
	// AnyUses reports whether the code of any file reads a global, or an attribute, of one of the names.
	AnyUses(names ...string) bool
	// UseAsSettings notes a file as one of the run's configuration files.
	UseAsSettings(path string)
	// Compose builds a Hydra configuration, or returns nil.
	Compose(application settings.Hydra) *settings.Value
}

// Setup says how a run is started.
type Setup struct {
	// Script is the path of the root's file.
	Script string
	// Launch is nil for a script that the project never starts itself.
	Launch   *settings.Launch
	Versions settings.Versions
	// Config is the file to take for a configuration that the command line must name, but does not.
	Config string
	// Distributed overrides what the launch says.
	Distributed *bool
	Files       Files
	Crash       Crash
}

// Host answers a run's questions about its surroundings.
type Host struct {
	Setup
	// WantsConfig says that the run read a configuration whose path is an argument that nothing sets.
	WantsConfig bool
	// ReadsCommandLine says that the run looked at its arguments.
	ReadsCommandLine bool
	// AbsentConfigs are the configuration files that the launch names and the run reads, but that are not in the project.
	AbsentConfigs []string

	openArguments map[*py.Symbol]bool
	in            *eval.Interp
	atoms         map[string]guard.Guard
	// offered holds the environment variables that were read, by name and default.
	offered map[[2]py.Value]py.Value
	// loading holds the configuration files that are being read.
	loading map[string]bool
	// writtenAt says where configurations in Python last set each entry.
	writtenAt map[dictEntry]*site.Site
	// configRoots gives the whole configuration for each mapping of one that has references.
	configRoots map[*py.Instance]*py.Instance
	// declaredFields caches fieldsOf.
	declaredFields map[*py.Class][]field
	// dataclasses has the fields that each dataclass adds to those of its bases.
	dataclasses map[*py.Class][]field
}

// New returns the surroundings for one run.
func New(in *eval.Interp, setup Setup) *Host {
	return &Host{
		Setup: setup, openArguments: map[*py.Symbol]bool{}, in: in, atoms: map[string]guard.Guard{},
		offered: map[[2]py.Value]py.Value{}, declaredFields: map[*py.Class][]field{}, dataclasses: map[*py.Class][]field{},
		loading: map[string]bool{}, configRoots: map[*py.Instance]*py.Instance{}, writtenAt: map[dictEntry]*site.Site{},
	}
}

// IsJob reports whether the user named the launch, so that nothing about it is guessed.
func (h *Host) IsJob() bool { return h.Launch != nil && h.Launch.IsJob }

func (h *Host) atom(key string, atom guard.Atom) guard.Guard {
	if h.atoms[key] == guard.False {
		h.atoms[key] = h.in.Guards.New(atom)
	}
	return h.atoms[key]
}

// Condition returns the atom for a fact about the environment that the project leaves open.
func (h *Host) Condition(whenTrue, whenFalse string) guard.Guard {
	return h.atom(whenTrue, guard.Atom{Kind: guard.Environment, WhenTrue: whenTrue, WhenFalse: whenFalse})
}

const launched, oneGPU = "a distributed launch", "a CUDA device"

// Launched is the condition that a distributed launcher starts the job.
func (h *Host) Launched() guard.Guard {
	switch {
	case h.Distributed != nil:
		return guard.Of(*h.Distributed)
	case h.Launch != nil && h.Launch.MakesGroup():
		return guard.True
	case h.Launch != nil && (h.Launch.RunsAlone() || h.Launch.Launcher == "accelerate" && h.Launch.Processes == 1):
		return guard.False
	}
	return h.atom(launched, guard.Atom{Kind: guard.Environment, WhenTrue: launched, WhenFalse: "a launch without torch.distributed", Launch: guard.Launched})
}

// Alone is the condition that a distributed job has one process. It counts as a changed setting.
func (h *Host) Alone() guard.Guard {
	if h.Launch != nil && h.Launch.Launcher != "" && h.Launch.Processes == 1 {
		return guard.True
	}
	return h.atom("alone", guard.Atom{Kind: guard.Change, WhenTrue: launched + " with one process", Implies: launched, Launch: guard.LoneProcess})
}

// First is the condition that this process has rank 0.
func (h *Host) First() guard.Guard {
	return h.in.Guards.Or(h.Alone(), h.atom("rank", guard.Atom{Kind: guard.Rank, PerRank: true}))
}

// WorldSize stands for any number of processes above one by two.
func (h *Host) WorldSize() py.Value { return h.in.Either(h.Alone(), int64(1), int64(2)) }

// Rank is 0 or 1.
func (h *Host) Rank() py.Value { return h.in.Either(h.First(), int64(0), int64(1)) }

// HasGPU is the condition that CUDA is available.
func (h *Host) HasGPU() guard.Guard {
	if h.IsJob() && h.Launch.KnowsGPUs {
		return guard.Of(h.Launch.GPUs > 0)
	}
	return h.Condition(oneGPU, "no CUDA device")
}

// HasSeveralGPUs is the condition that there is a second device. A job of one process stands for the case that there is not.
func (h *Host) HasSeveralGPUs() guard.Guard {
	if h.IsJob() && h.Launch.KnowsGPUs {
		return guard.Of(h.Launch.GPUs > 1)
	}
	return h.atom("devices", guard.Atom{Kind: guard.Environment, WhenTrue: "two or more CUDA devices", Implies: oneGPU, Presumed: true})
}

// Below is the condition that a distribution is older than a release.
func (h *Host) Below(name string, release settings.Version) guard.Guard {
	allowed := h.Versions[name]
	var open settings.Version
	switch {
	case allowed.Min != open && !allowed.Min.Less(release):
		return guard.False
	case allowed.Max != open && allowed.Max.Less(release):
		return guard.True
	}
	number := fmt.Sprintf("%d.%d", release.Major, release.Minor)
	unpinned := h.Crash.whyOpen()
	return h.Condition(name+" < "+number+unpinned, name+" >= "+number+unpinned)
}

// SurelyBelow is Below for a behaviour that is worth following only where a pin demands it.
func (h *Host) SurelyBelow(name string, release settings.Version) bool {
	allowed := h.Versions[name]
	return allowed.Max != settings.Version{} && allowed.Max.Less(release)
}

func isLaunchVariable(name string) bool {
	return slices.Contains([]string{"RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"}, name)
}

// variable returns an environment variable, absent where it is not set.
func (h *Host) variable(name string) py.Value {
	in := h.in
	if h.Launch != nil {
		if word, ok := h.Launch.Env[name]; ok && !word.Partial && (h.Launch.Launcher == "" || !isLaunchVariable(name)) {
			return word.Text
		}
	}
	switch name {
	case "RANK", "LOCAL_RANK":
		return in.Either(h.Launched(), in.Either(h.First(), "0", "1"), nil)
	case "WORLD_SIZE", "LOCAL_WORLD_SIZE":
		return in.Either(h.Launched(), in.Either(h.Alone(), "1", "2"), nil)
	case "MASTER_ADDR", "MASTER_PORT":
		return in.Either(h.Launched(), in.Derived(), nil)
	}
	return nil
}

func (h *Host) here() source.Span { return h.in.Here().Span() }
