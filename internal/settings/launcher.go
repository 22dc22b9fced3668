package settings

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

// launcher is how a command is started.
type launcher struct {
	name, strategy string
	processes      int
	// variables are those that it sets for the program.
	variables map[string]string
}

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
	wrapperProgram
	shellProgram
	shellScript
	pythonProgram
	pythonScript
	launcherProgram
)

func programOf(word string) program {
	switch name := path.Base(word); {
	case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
	case strings.HasSuffix(name, ".py"):
		return pythonScript
	case isScript(name):
		return shellScript
	case strings.TrimRight(name, "0123456789.") == "python":
		return pythonProgram
	case name == "torchrun" || name == "accelerate" || name == "deepspeed":
		return launcherProgram
	case name == "bash" || name == "sh" || name == "zsh" || name == "sbatch":
		return shellProgram
	case slices.Contains(wrappers, name):
		return wrapperProgram
	}
	return otherProgram
}

// programOf also knows the scripts of a job, which may have any name.
func (sh *shell) programOf(word string, s *state) program {
	kind := programOf(word)
	if kind == otherProgram && sh.jobScript(word, s) != nil {
		return shellScript
	}
	return kind
}

// wrappers run the command that follows their own options.
var wrappers = []string{
	"srun", "mpirun", "mpiexec", "env", "nohup", "time", "timeout", "exec", "nice", "sudo", "setsid", "stdbuf", "taskset", "numactl", "xvfb-run",
	"uv", "poetry", "pdm", "pipenv", "pixi", "conda", "mamba", "micromamba", "singularity", "apptainer",
}

func (sh *shell) command(c command) {
	for len(c.words) > 0 && sh.spend(1) {
		first := c.words[0].text
		kind := sh.programOf(first, c.state)
		switch {
		case kind == pythonScript || sh.console(first) != nil:
			sh.launch(c, first)
			return
		case kind == shellScript:
			sh.callScript(c)
			return
		case kind == pythonProgram:
			sh.python(c)
			return
		case kind == launcherProgram:
			c.words = c.words[1:]
			sh.distribute(c, path.Base(first))
			return
		case kind == shellProgram && len(c.words) > 2 && c.words[1].text == "-c":
			outer := sh.caller
			sh.caller = c.launcher
			sh.eval(c.words[2:3], c.at, c.state.fork())
			sh.caller = outer
			return
		case kind == otherProgram && first != unknownMark:
			if sh.isTyped(c.state) && len(c.words) == 1 && strings.ContainsAny(first, "./") {
				sh.noteMissing(first, c.state)
			}
			return
		}
		c = sh.unwrap(c)
	}
}

// unwrap skips to the next word that names a program.
func (sh *shell) unwrap(c command) command {
	wrapper, rest := path.Base(c.words[0].text), c.words[1:]
	count := slices.IndexFunc(rest, func(word fragment) bool {
		return sh.programOf(word.text, c.state) != otherProgram || sh.console(word.text) != nil
	})
	if count < 0 {
		return command{}
	}
	own := options(rest[:count])
	c.words, c.state = rest[count:], c.state.fork()
	for _, word := range own {
		if name, value, ok := strings.Cut(word.text, "="); ok && bash.ValidName(name) {
			v := scalar(fragment{value, word.at})
			v.exported = true
			c.state.set(name, v)
		}
	}
	switch wrapper {
	case "srun":
		own = slices.Concat(batchOptions(sh.file), own)
		c.launcher = launcher{name: wrapper, processes: cmp.Or(own.count(0, "-n", "--ntasks"), own.count(0, "--ntasks-per-node")*own.count(1, "-N", "--nodes"))}
	case "mpirun", "mpiexec":
		c.launcher = launcher{name: "mpirun", processes: own.count(0, "-n", "-np", "--np")}
	}
	return c
}

func batchOptions(file *source.File) (all options) {
	for line := range strings.Lines(file.Text) {
		if rest, ok := strings.CutPrefix(line, "#SBATCH"); ok {
			rest, _, _ = strings.Cut(rest, "#")
			for text := range strings.FieldsSeq(rest) {
				all = append(all, fragment{text: text})
			}
		}
	}
	return all
}

func (sh *shell) callScript(c command) {
	file, dir := sh.findScript(c.words[0].text, c.state)
	if file == nil {
		sh.noteMissing(c.words[0].text, c.state)
		return
	}
	inner := &state{arguments: c.words[1:], hasArguments: true, dir: dir}
	for name, v := range c.state.variables {
		if v.exported {
			inner.set(name, v)
		}
	}
	caller, functions := sh.caller, sh.functions
	sh.caller, sh.functions = c.launcher, nil
	sh.runScript(file, inner)
	sh.caller, sh.functions = caller, functions
}

func (sh *shell) python(c command) {
	for c.words = c.words[1:]; len(c.words) > 0; c.words = c.words[1:] {
		switch text := c.words[0].text; {
		case text == "-m" && len(c.words) > 1:
			c.words = c.words[1:]
			sh.module(c)
			return
		case text == "-W" || text == "-X":
			c.words = c.words[min(1, len(c.words)-1):]
		case programOf(text) == pythonScript:
			sh.launch(c, text)
			return
		case text == "-c":
			return
		case !strings.HasPrefix(text, "-"):
			if sh.noteMissing(text, c.state); text != unknownMark {
				return
			}
		}
	}
}

// module runs the module that the first word names.
func (sh *shell) module(c command) {
	name := c.words[0].text
	launcherName, isLauncher := map[string]string{
		"torch.distributed.launch": name, "torch.distributed.run": "torchrun",
		"accelerate.commands.launch": "accelerate", "deepspeed.launcher.runner": "deepspeed",
	}[name]
	switch {
	case isLauncher:
		c.words = c.words[1:]
		sh.distribute(c, launcherName)
	case name == "pdb" || name == "ipdb" || name == "cProfile" || name == "debugpy":
		sh.command(sh.unwrap(c))
	default:
		name = strings.ReplaceAll(name, ".", "/")
		for _, file := range []string{name + "/__main__.py", name + ".py", "src/" + name + "/__main__.py", "src/" + name + ".py"} {
			if found, _ := sh.locate(file, c.state, sh.paths.has); found != "" {
				sh.launch(c, file)
				return
			}
		}
		if sh.isTyped(c.state) {
			sh.noteMissing(c.words[0].text, c.state)
		}
		if strings.Contains(name, "/") { // a bare name is more likely an installed tool's
			sh.launch(c, name+".py")
		}
	}
}

// distribute reads what follows the name of a launcher.
func (sh *shell) distribute(c command, name string) {
	for i, word := range c.words {
		isModule := i > 0 && (c.words[i-1].text == "-m" || c.words[i-1].text == "--module")
		isProgram := programOf(word.text) == pythonScript || !isModule && sh.console(word.text) != nil
		if !isModule && !isProgram {
			continue
		}
		c.launcher = sh.describe(name, c.words[:i], c.state)
		if c.words = c.words[i:]; isProgram {
			sh.launch(c, word.text)
		} else {
			sh.module(c)
		}
		return
	}
}

func (sh *shell) describe(name string, own options, s *state) launcher {
	l := launcher{name: name}
	switch name {
	case "deepspeed":
		l.processes = own.count(0, "--num-gpus") * own.count(1, "--num-nodes")
		if slots, _ := own.value("--include", "-i"); isKnown(slots) && strings.Count(slots, ":") == 1 && !strings.Contains(slots, "@") {
			l.processes = strings.Count(slots, ",") + 1
		}
	case "accelerate":
		var config *Value
		if name, given := own.value("--config-file"); given {
			file, _ := sh.findFile(name, s)
			config, _ = Load(sh.project, file)
		}
		if processes := config.Get("num_processes"); processes != nil {
			l.processes = int(processes.Int)
		}
		if strategy := config.Get("distributed_type"); strategy != nil {
			l.strategy = cmp.Or(strategy.String, "NO") // YAML reads a bare NO as false
		}
		for _, flag := range [][2]string{{"--multi-gpu", "MULTI_GPU"}, {"--use-deepspeed", "DEEPSPEED"}, {"--use-fsdp", "FSDP"}} {
			if _, given := own.value(flag[0]); given {
				l.strategy = flag[1]
			}
		}
		l.processes, l.variables = own.count(l.processes, "--num-processes"), accelerateVariables(own, config)
	default:
		perNode := 1
		if slices.ContainsFunc(own, func(word fragment) bool { return word.text == unknownMark }) {
			perNode = 0
		}
		l.processes = own.count(perNode, "--nproc-per-node") * own.count(1, "--nnodes")
	}
	return l
}

// options are a launcher's own words.
type options []fragment

// value finds the last use of an option. Underscores in its name count as dashes.
func (o options) value(names ...string) (value string, given bool) {
	for i, word := range o {
		name, attached, isAttached := strings.Cut(word.text, "=")
		if !slices.Contains(names, strings.ReplaceAll(name, "_", "-")) {
			continue
		}
		if value, given = attached, true; !isAttached && i+1 < len(o) {
			value = o[i+1].text
		}
	}
	return value, given
}

// count returns 0 if the option is given but is no number.
func (o options) count(fallback int, names ...string) int {
	text, given := o.value(names...)
	if !given {
		return fallback
	}
	if number, err := strconv.ParseUint(text, 10, 15); err == nil {
		return int(number)
	}
	return 0
}

// launch records the command, whose first word stands for the script.
func (sh *shell) launch(c command, script string) {
	file, dir := sh.findFile(script, c.state)
	function := ""
	if console := sh.console(script); console != nil {
		file, dir, function = console.Script, c.state.dir, console.Function
	}
	if file == "" {
		sh.noteMissing(script, c.state)
	}
	if file == "" || sh.variants[c.at] >= maxVariants || !sh.spend(len(c.words)) {
		return
	}
	launch := Launch{
		Script: file, Function: function, Dir: cmp.Or(dir, "."), At: c.at,
		Launcher: c.launcher.name, Strategy: c.launcher.strategy, Processes: c.launcher.processes,
	}
	launch.Args = make([]Word, 0, len(c.words)-1)
	for _, word := range c.words[1:] {
		launch.Args = append(launch.Args, word.export(launch.Dir))
	}
	for name, v := range c.state.variables {
		if !v.exported || len(v.items) != 1 {
			continue
		}
		if launch.Env == nil {
			launch.Env = map[string]Word{}
		}
		value := fragment{v.items[0].String(), c.at}
		if len(v.items[0]) > 0 {
			value.at = v.items[0][0].at
		}
		launch.Env[name] = value.export(launch.Dir)
	}
	for name, text := range c.launcher.variables {
		if launch.Env == nil {
			launch.Env = map[string]Word{}
		}
		launch.Env[name] = Word{Text: text, At: c.at}
	}
	if sh.variants == nil {
		sh.variants = map[source.Span]int{}
	}
	if sh.found.add(launch) {
		sh.variants[c.at]++
	}
}

// export spells out the marks, for a command that runs in dir.
func (f fragment) export(dir string) Word {
	if isKnown(f.text) && !strings.Contains(f.text, rootMark) {
		return Word{Text: f.text, At: f.at}
	}
	parts := strings.Split(f.text, rootMark)
	for i := 1; i < len(parts); i++ {
		end := strings.IndexAny(parts[i]+":", ":, ")
		target := path.Join(".", parts[i][:end])
		if relative, err := filepath.Rel(dir, target); err == nil {
			target = filepath.ToSlash(relative)
		}
		parts[i] = target + parts[i][end:]
	}
	text := strings.Join(parts, "")
	return Word{Text: strings.ReplaceAll(text, unknownMark, "*"), Partial: !isKnown(text), At: f.at}
}
