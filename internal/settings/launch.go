package settings

import (
	"maps"
	"slices"

	"gradvet/internal/source"
)

// Launch is one command of the project that starts one of its Python files.
type Launch struct {
	// Script is the project path of the Python file.
	Script string
	// Function is the one in Script that the command calls, if it is a console script.
	Function string
	// Dir is the project path of the working folder, as far as it is known.
	Dir string
	// Args follow the script; the launcher's own are left out.
	Args []Word
	// Env holds the variables that are exported or set on the command.
	Env map[string]Word
	// Launcher is torchrun, torch.distributed.launch, accelerate, deepspeed, srun or mpirun; empty for plain python.
	Launcher string
	// Processes is the number of ranks, or 0 if it is not known.
	Processes int
	// GPUs is how many the program sees on its node, if KnowsGPUs.
	GPUs      int
	KnowsGPUs bool
	// Strategy is accelerate's distributed_type, if its options or its file give one: NO, MULTI_GPU, DEEPSPEED, FSDP and so on.
	Strategy string
	At       source.Span
	// Entry is the project path of the script, driver or Markdown file that leads to the command.
	Entry string
	// IsJob says that the user named this command, so that its settings are exact.
	IsJob bool
}

// Sources lists the project paths of the scripts that the command and its words come from. A path may come twice.
func (l *Launch) Sources() []string {
	paths := []string{l.Entry}
	for _, word := range slices.AppendSeq(append(slices.Clone(l.Args), Word{At: l.At}), maps.Values(l.Env)) {
		if word.At.File != nil {
			paths = append(paths, word.At.File.Path)
		}
	}
	return paths
}

// Word is one argument after expansion.
type Word struct {
	// A path that the script builds from its own place is made relative to the launch's Dir.
	// Text has a * for each part that cannot be worked out.
	Text string
	// Partial says that Text has such a part.
	Partial bool
	At      source.Span
}

// MakesGroup reports whether the launcher surely sets up a process group. A bare `accelerate launch` leaves that to the machine.
func (l *Launch) MakesGroup() bool {
	if l.Launcher == "accelerate" {
		return l.Processes > 1 || l.Processes != 1 && l.Strategy != "" && l.Strategy != "NO"
	}
	return l.Launcher != "" && l.Launcher != "srun"
}

// RunsAlone reports whether a job surely has no launcher. Its program may still spawn processes.
func (l *Launch) RunsAlone() bool {
	_, hasSize := l.Env["WORLD_SIZE"]
	return l.IsJob && !hasSize && (l.Launcher == "" || l.Processes == 1 && !l.MakesGroup())
}
