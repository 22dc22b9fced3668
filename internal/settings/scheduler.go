package settings

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// submit follows sbatch, qsub or bsub to the script that it queues: a file, the text of --wrap, a command or its input.
func (sh *shell) submit(c command) {
	own, inner := sh.split(c)
	inner.state = c.state.fork()
	if path.Base(c.words[0].text) == "sbatch" {
		// The text of --wrap may end as a program's name does, so it is looked for in all the words.
		text, wraps := options(c.words[1:]).find("--wrap")
		if wraps {
			own = c.words[1:]
		}
		inner.state.allocate(own)
		if dir, given := own.find("--chdir", "-D"); given {
			inner.state.dir = sh.findFolder(dir.text, c.state)
		}
		if wraps {
			sh.runText(text, command{state: inner.state})
			return
		}
	}
	switch {
	case len(inner.words) > 0:
		sh.command(inner)
	case c.state.input.text != "":
		sh.runText(c.state.input, inner)
	case len(own) > 0:
		sh.noteMissing(lastText(own), c.state)
	}
}

// allocation holds the options of Slurm that are in force. Later ones win.
type allocation options

// obeyDirectives reads the #SBATCH lines of a script. The options of a command line outweigh them.
func (s *state) obeyDirectives(script string) {
	var directives options
	for line := range strings.Lines(script) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "#SBATCH"); ok {
			rest, _, _ = strings.Cut(rest, "#")
			for text := range strings.FieldsSeq(rest) {
				directives = append(directives, fragment{text: unquoted(text)})
			}
		}
	}
	if given := s.allocation; len(directives) > 0 {
		s.allocation = nil
		s.allocate(slices.Concat(directives, options(given)))
	}
}

// allocate adds options, and sets the variables that they lead to.
func (s *state) allocate(more options) {
	s.allocation = slices.Concat(s.allocation, allocation(more))
	if exported, given := more.find("--export"); given {
		for assignment := range strings.SplitSeq(exported.text, ",") {
			s.exportAssignment(fragment{assignment, exported.at})
		}
	}
	a := s.allocation
	for name, count := range map[string]int{
		"SLURM_NNODES": a.nodes(0), "SLURM_JOB_NUM_NODES": a.nodes(0), "SLURM_GPUS_ON_NODE": a.gpusPerNode(),
		"SLURM_NTASKS": a.tasks(), "SLURM_GPUS_PER_NODE": options(a).count(0, "--gpus-per-node"),
	} {
		// They are not exported, as a program that reads one reads others too, which differ between its processes.
		if count > 0 {
			s.set(name, scalar(fragment{text: strconv.Itoa(count)}))
		}
	}
}

func (a allocation) nodes(fallback int) int { return options(a).count(fallback, "-N", "--nodes") }

// tasks is the number of processes that srun starts, or 0 if it is not known.
func (a allocation) tasks() int {
	if own := options(a); own.has("-n", "--ntasks") {
		return own.count(0, "-n", "--ntasks")
	} else if own.has("--ntasks-per-node", "--tasks-per-node") {
		return own.count(0, "--ntasks-per-node", "--tasks-per-node") * a.nodes(1)
	} else if own.has("--gpus-per-task", "--ntasks-per-gpu") {
		return 0
	}
	return a.nodes(0)
}

// gpusPerNode is 0 if it is not known. A request may name a type before its count, as in gpu:a100:4.
func (a allocation) gpusPerNode() int {
	own := options(a)
	countIn := func(request string) int { return countOf(request[strings.LastIndexByte(request, ':')+1:]) }
	for resource := range strings.SplitSeq(own.text("--gres"), ",") {
		if strings.HasPrefix(resource, "gpu:") {
			return countIn(resource)
		}
	}
	if nodes := a.nodes(1); nodes > 0 {
		return cmp.Or(countIn(own.text("--gpus-per-node")), countIn(own.text("--gpus", "-G"))/nodes)
	}
	return countIn(own.text("--gpus-per-node"))
}
