package settings

import (
	"path"
	"slices"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

// command is what is left of a command line as its wrappers are taken off.
type command struct {
	words    []fragment
	at       source.Span
	state    *state
	launcher launcher
}

type program uint8

const (
	otherProgram program = iota
	// wrapperProgram runs the command that follows its own options.
	wrapperProgram
	// remoteProgram is a wrapper that also takes a whole command as one word, or on its input.
	remoteProgram
	containerProgram
	shellProgram
	// schedulerProgram queues a script.
	schedulerProgram
	shellScript
	pythonProgram
	pythonScript
	launcherProgram
)

var programs = func() map[string]program {
	byName := map[string]program{}
	for kind, names := range map[program]string{
		wrapperProgram: "srun salloc mpirun mpiexec horovodrun env nohup time timeout exec nice sudo setsid stdbuf taskset numactl xvfb-run " +
			"uv poetry pdm pipenv pixi hatch conda mamba micromamba singularity apptainer enroot nsys",
		remoteProgram:    "ssh pdsh tmux screen",
		containerProgram: "docker nvidia-docker podman docker-compose",
		shellProgram:     "bash sh zsh dash ksh",
		schedulerProgram: "sbatch qsub bsub",
		launcherProgram:  "torchrun accelerate accelerate-launch deepspeed colossalai fabric lightning",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

func programOf(word string) program {
	switch name := path.Base(word); {
	case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
		return otherProgram
	case strings.HasSuffix(name, ".py"):
		return pythonScript
	case isScript(name):
		return shellScript
	case strings.TrimRight(name, "0123456789.") == "python":
		return pythonProgram
	default:
		return programs[name]
	}
}

// programOf also knows the project's console scripts, and the scripts that may have any name: a job's, and those that a script writes.
func (sh *shell) programOf(word string, s *state) program {
	kind := programOf(word)
	switch _, isWritten := sh.written[path.Clean(word)]; {
	case kind != otherProgram:
		return kind
	case sh.console(word) != nil:
		return pythonScript
	case isWritten || sh.jobScript(word, s) != nil:
		return shellScript
	}
	return otherProgram
}

func (sh *shell) command(c command) {
	if len(c.words) == 0 || !sh.spend(1) {
		return
	}
	switch first := c.words[0].text; sh.programOf(first, c.state) {
	case pythonScript:
		sh.launch(c, first)
	case shellScript:
		sh.callScript(c)
	case pythonProgram:
		sh.python(c)
	case launcherProgram:
		sh.distribute(c.after(1), path.Base(first))
	case shellProgram:
		sh.startShell(c.after(1))
	case schedulerProgram:
		sh.submit(c)
	case containerProgram:
		sh.contain(c.after(1))
	case remoteProgram:
		sh.runRemotely(c)
	case wrapperProgram:
		sh.command(sh.unwrap(c))
	case otherProgram:
		if first == unknownMark {
			sh.command(sh.unwrap(c))
		} else if sh.isTyped(c.state) && len(c.words) == 1 && strings.ContainsAny(first, "./") {
			sh.noteMissing(first, c.state)
		}
	}
}

// after drops a command's first words.
func (c command) after(count int) command {
	c.words = c.words[min(count, len(c.words)):]
	return c
}

// split parts the first word's own options from the command that follows them, which may be empty.
func (sh *shell) split(c command) (options, command) {
	rest, count := c.words[1:], 0
	for count < len(rest) && (sh.programOf(rest[count].text, c.state) == otherProgram || count > 0 && takesName(rest[count-1].text)) {
		count++
	}
	return rest[:count], c.after(1 + count)
}

// takesName reports whether an option's value is a name of the user's choice, which may be a program's too.
func takesName(option string) bool {
	return slices.Contains([]string{"-n", "--name", "-J", "--job-name", "-p", "--partition", "--with", "--extra"}, option)
}

// unwrap skips to the next word that names a program.
func (sh *shell) unwrap(c command) command {
	own, inner := sh.split(c)
	inner.state = c.state.fork()
	for _, word := range own {
		inner.state.exportAssignment(word)
	}
	switch wrapper := path.Base(c.words[0].text); wrapper {
	case "srun", "salloc":
		if inner.state.allocate(own); wrapper == "srun" {
			inner.launcher = launcher{name: wrapper, processes: inner.state.allocation.tasks()}
		}
	case "mpirun", "mpiexec":
		inner.launcher = launcher{name: "mpirun", processes: own.count(0, "-n", "-np", "--np", "-c")}
	}
	return inner
}

// exportAssignment obeys a word of the form NAME=value.
func (s *state) exportAssignment(word fragment) {
	if name, value, ok := strings.Cut(word.text, "="); ok && bash.ValidName(name) {
		s.export(name, fragment{value, word.at})
	}
}

// startShell reads what follows the name of a shell: a text after -c, a script, or else its input.
func (sh *shell) startShell(c command) {
	takesText, readsInput := false, false
	for ; len(c.words) > 0 && strings.HasPrefix(strings.Replace(c.words[0].text, "+", "-", 1), "-"); c = c.after(1) {
		if letters := c.words[0].text[1:]; !strings.HasPrefix(letters, "-") {
			takesText, readsInput = takesText || strings.Contains(letters, "c"), readsInput || strings.Contains(letters, "s")
			if strings.HasSuffix(letters, "o") { // as in -eo pipefail
				c = c.after(1)
			}
		}
	}
	switch {
	case takesText && len(c.words) > 0:
		sh.runText(c.words[0], c.after(2))
	case readsInput || len(c.words) == 0:
		sh.runText(c.state.input, c)
	default:
		sh.callScript(c)
	}
}

// runRemotely follows a command that is handed to another machine or terminal.
func (sh *shell) runRemotely(c command) {
	own, inner := sh.split(c)
	for _, word := range c.words[1:min(len(own)+2, len(c.words))] {
		if strings.Contains(word.text, " ") {
			sh.runText(word, command{state: c.state, launcher: c.launcher})
			return
		}
	}
	if len(inner.words) == 0 {
		sh.runText(c.state.input, inner)
	}
	sh.command(inner)
}

// inChild runs code in a new shell, whose arguments are the command's words.
func (sh *shell) inChild(c command, dir string, run func(*state)) {
	child := &state{arguments: c.words, hasArguments: true, dir: dir, allocation: c.state.allocation}
	for name, v := range c.state.variables {
		if v.exported {
			child.set(name, v)
		}
	}
	caller, functions := sh.caller, sh.functions
	sh.caller, sh.functions = c.launcher, nil
	run(child)
	sh.caller, sh.functions = caller, functions
}

func (sh *shell) runText(text fragment, c command) {
	sh.inChild(c, c.state.dir, func(child *state) {
		child.obeyDirectives(text.text)
		sh.eval([]fragment{text}, text.at, child)
	})
}

func (sh *shell) callScript(c command) {
	name := c.words[0].text
	if text, ok := sh.written[path.Clean(name)]; ok {
		sh.runText(text, c.after(1))
	} else if file, dir := sh.findScript(name, c.state); file != nil {
		sh.inChild(c.after(1), dir, func(child *state) { sh.runScript(file, child) })
	} else {
		sh.noteMissing(name, c.state)
	}
}

// python reads the interpreter's options, whose letters may run together and into a value, as in -um or -mpkg.
func (sh *shell) python(c command) {
	for c = c.after(1); len(c.words) > 0; c = c.after(1) {
		word := c.words[0]
		letters, isOption := strings.CutPrefix(word.text, "-")
		valued := strings.IndexAny(letters, "cmWX")
		switch {
		case programOf(word.text) == pythonScript:
			sh.launch(c, word.text)
			return
		case !isOption && programOf(word.text) == launcherProgram: // python $(which torchrun)
			sh.command(c)
			return
		case !isOption:
			if sh.noteMissing(word.text, c.state); word.text != unknownMark {
				return
			}
		case valued < 0 || letters[0] == '-':
		case letters[valued] == 'c':
			return
		default:
			if attached := letters[valued+1:]; attached == "" {
				c = c.after(1)
			} else {
				c.words = append([]fragment{{attached, word.at}}, c.words[1:]...)
			}
			if letters[valued] == 'm' && len(c.words) > 0 {
				sh.module(c)
				return
			}
		}
	}
}

var launcherModules = map[string]string{
	"torch.distributed.launch": "torch.distributed.launch", "torch.distributed.run": "torchrun", "lightning.fabric.cli": "fabric",
	"accelerate.commands.launch": "accelerate", "accelerate.commands.accelerate_cli": "accelerate", "deepspeed.launcher.runner": "deepspeed",
}

// module runs the module that the first word names.
func (sh *shell) module(c command) {
	name := c.words[0].text
	if launcherName, ok := launcherModules[name]; ok {
		sh.distribute(c.after(1), launcherName)
		return
	}
	if slices.Contains([]string{"pdb", "ipdb", "cProfile", "debugpy", "mpi4py"}, name) {
		sh.command(sh.unwrap(c))
		return
	}
	stem := strings.ReplaceAll(name, ".", "/")
	files := []string{stem + "/__main__.py", stem + ".py", "src/" + stem + "/__main__.py", "src/" + stem + ".py"}
	// A package of the project may install a folder that stands beside it as one of its own.
	if top, rest, _ := strings.Cut(stem, "/"); strings.Contains(rest, "/") && sh.findFolder(top, c.state) != "" {
		files = append(files, rest+".py")
	}
	for _, file := range files {
		if found, _ := sh.locate(file, c.state, sh.paths.has); found != "" {
			sh.launch(c, file)
			return
		}
	}
	if sh.isTyped(c.state) {
		sh.noteMissing(name, c.state)
	}
	if stem != name { // a bare name is more likely an installed tool's
		sh.launch(c, stem+".py")
	}
}
