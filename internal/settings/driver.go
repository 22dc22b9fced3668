package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

// A driver is a Python file that starts other programs through os.system or subprocess. The interpreter knows a string
// wholly or not at all, but a command is of use even with holes in it, so drivers are followed here as scripts are.

// Command is shell text that a driver runs.
type Command struct {
	text fragment
	// certain says that running the driver surely runs the command.
	certain bool
}

// StartsProcesses says, from its text alone, whether a Python file may itself start any program.
func StartsProcesses(text string) bool {
	if namesSubprocess(text) || strings.Contains(text, "popen") {
		return true
	}
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, "system"); found && strings.IndexAny(strings.TrimLeft(rest, " \t\r\n\\"), "()") == 0 {
			return true
		}
	}
	return false
}

// namesSubprocess ignores "subprocesses", which is common in help texts.
func namesSubprocess(text string) bool {
	return strings.Count(text, "subprocess") > strings.Count(text, "subprocesses")
}

// StartingCalls are the last names of the functions that start a program.
var StartingCalls = []string{"system", "popen", "run", "call", "check_call", "check_output", "Popen"}

// CommandsOf lists the commands that a Python file may run, also through a function of another of the project's files.
func CommandsOf(p source.Project, module *syntax.Module) []Command {
	d := newDriver(&driverRun{project: p, helpers: map[string]*driver{}}, module.File)
	d.load(module, "__main__")
	d.undecided++
	for _, function := range module.Functions {
		if !d.entered[function] && summary.Of(function).Calls.HasAny(StartingCalls...) {
			d.enter(function, variables{})
		}
	}
	return d.commands
}

// LaunchesBy lists the launches among the commands of a driver.
func LaunchesBy(p source.Project, driver *source.File, commands []Command, consoles []ConsoleScript) []Launch {
	sh := &shell{project: p, paths: p.Paths(), consoles: consoles, entry: driver, file: driver}
	for _, c := range commands {
		sh.runText(c.text, command{state: &state{}})
	}
	for i := range sh.found.launches {
		sh.found.launches[i].Entry = driver.Path
	}
	return sh.found.launches
}

// followDriver adds to a job the commands that one of its programs surely runs.
func (sh *shell) followDriver(script string, s *state) {
	if sh.job == nil {
		return
	}
	file, err := sh.project.Read(script)
	if err != nil || !MentionsProgram(file.Text, sh.consoles) || !sh.spend(len(file.Text)/16) {
		return
	}
	if module, err := syntax.ParseLazily(file); err == nil {
		outer := sh.file
		sh.file = file
		for _, c := range CommandsOf(sh.project, module) {
			if c.certain {
				sh.runText(c.text, command{state: s})
			}
		}
		sh.file = outer
	}
}

// variables are one way in which a driver may have run so far. A name that is missing is a global, or unknown.
type variables map[string]pyValue

// driverRun is what a driver shares with the helpers that it imports.
type driverRun struct {
	project source.Project
	// helpers holds, by path, the imported files that start processes, and nil for the others.
	helpers map[string]*driver
	// helperCall is the driver's call of a helper that is running.
	helperCall source.Span
	// undecided counts the tests around the running code whose outcome is not known.
	undecided, steps, depth int
	commands                []Command
}

// driver follows one file.
type driver struct {
	*driverRun
	file      *source.File
	globals   variables
	functions map[string]*syntax.Function
	// imported gives the dotted name that an import bound to a variable, with the dots of a relative one.
	imported map[string]string
	entered  map[*syntax.Function]bool
	// returned holds the results of the call that is running.
	returned []pyValue
	// calls counts this file's functions that are running.
	calls int
}

func newDriver(shared *driverRun, file *source.File) *driver {
	return &driver{driverRun: shared, file: file, functions: map[string]*syntax.Function{}, imported: map[string]string{}, entered: map[*syntax.Function]bool{}}
}

// load runs the top level of the file as the module of a name.
func (d *driver) load(module *syntax.Module, name string) {
	d.globals = variables{"__file__": textOf(rootMark + "/" + d.file.Path), "__name__": textOf(name)}
	if ends := d.block(module.Body, []variables{d.globals}); len(ends) > 0 {
		d.globals = ends[0]
	}
}

const maxDriverSteps, maxDriverCalls = 100_000, 4

// block runs statements in each of some states, and gives those that reach the end.
func (d *driver) block(statements []syntax.Stmt, states []variables) []variables {
	before := d.undecided
	for _, statement := range statements {
		var next []variables
		for _, vars := range states {
			if d.steps += 1 + len(vars)/8; d.steps < maxDriverSteps {
				next = append(next, d.statement(statement, vars)...)
			}
		}
		if states = distinctStates(next); len(states) > 1 && d.undecided == before {
			d.undecided++
		}
	}
	d.undecided = before
	return states
}

func distinctStates(states []variables) (kept []variables) {
	for _, vars := range states {
		isSame := func(other variables) bool { return maps.EqualFunc(vars, other, pyValue.equal) }
		if len(kept) < maxStates && !slices.ContainsFunc(kept, isSame) {
			kept = append(kept, vars)
		}
	}
	return kept
}

func (d *driver) statement(statement syntax.Stmt, vars variables) []variables {
	if d.calls == 0 {
		d.globals = vars
	}
	switch s := statement.(type) {
	case *syntax.Import:
		if s.Target != nil && (s.Member != "" || s.Aliased) {
			d.imported[s.Target.ID] = strings.Repeat(".", s.Level) + strings.Trim(s.Module+"."+s.Member, ".")
		}
	case *syntax.FunctionDef:
		d.functions[s.Target.ID] = s.Function
	case *syntax.ExprStmt:
		d.value(s.Value, vars)
	case *syntax.Assign:
		if s.Value != nil {
			value := d.value(s.Value, vars)
			for _, target := range s.Targets {
				d.assign(target, value, vars)
			}
		}
	case *syntax.Deferred:
		return d.block(s.Code().Body, []variables{vars})
	case *syntax.AugAssign:
		d.assign(s.Target, operate(s.Op, d.value(s.Target, vars), d.value(s.Value, vars)), vars)
	case *syntax.If:
		return d.branch(d.value(s.Test, vars).truth(), s.Then, s.Else, vars)
	case *syntax.While:
		return d.branch(maybe, s.Body, nil, vars)
	case *syntax.For:
		return d.loop(s, vars)
	case *syntax.With:
		d.value(s.Context, vars)
		return d.block(s.Body, []variables{vars})
	case *syntax.Try:
		return d.block(slices.Concat(s.Body, s.Else, s.Finally), []variables{vars})
	case *syntax.Return:
		d.returned = append(d.returned, d.value(s.Value, vars))
		return nil
	case *syntax.Raise, *syntax.Continue, *syntax.Break:
		return nil
	}
	return []variables{vars}
}

func (d *driver) branch(holds truth, then, otherwise []syntax.Stmt, vars variables) []variables {
	switch holds {
	case yes:
		return d.block(then, []variables{vars})
	case no:
		return d.block(otherwise, []variables{vars})
	default:
		d.undecided++
		defer func() { d.undecided-- }()
		// The else arm comes first, since only the first states are kept.
		other := maps.Clone(vars)
		return append(d.block(otherwise, []variables{vars}), d.block(then, []variables{other})...)
	}
}

func (d *driver) loop(loop *syntax.For, vars variables) []variables {
	over := d.value(loop.Iterable, vars)
	items := over.items
	if !over.isList {
		items = []pyValue{unknownValue}
	}
	states := []variables{vars}
	for _, item := range items[:min(len(items), maxLoopPasses)] {
		passes := make([]variables, len(states))
		for i := range states {
			passes[i] = maps.Clone(states[i])
			d.assign(loop.Target, item, passes[i])
		}
		if ends := d.block(loop.Body, passes); len(ends) > 0 {
			states = ends
		}
	}
	return states
}

// environPrefix starts the name under which a variable of the environment is kept.
const environPrefix = "$"

func (d *driver) assign(target syntax.Expr, value pyValue, vars variables) {
	switch target := target.(type) {
	case *syntax.Name:
		vars[target.ID] = value
	case *syntax.Sequence:
		for i, item := range target.Items {
			d.assign(item, value.item(i), vars)
		}
	case *syntax.Subscript:
		if name, ok := summary.Literal(target.Index); ok && d.dotted(target.Object) == "os.environ" {
			vars[environPrefix+name] = value
		} else if changed, ok := target.Object.(*syntax.Name); ok {
			vars[changed.ID] = unknownValue
		}
	}
}

// enter runs a function. A parameter that is not given has its default, or is unknown.
func (d *driver) enter(function *syntax.Function, given variables) pyValue {
	if d.depth >= maxDriverCalls {
		return unknownValue
	}
	for _, param := range function.Params {
		if _, isGiven := given[param.Name]; !isGiven {
			given[param.Name] = d.value(param.Default, d.globals)
		}
	}
	outer := d.returned
	d.entered[function], d.returned = true, nil
	d.depth, d.calls = d.depth+1, d.calls+1
	d.block(function.Code().Body, []variables{given})
	d.depth, d.calls = d.depth-1, d.calls-1
	result := unknownValue
	if len(d.returned) == 1 {
		result = d.returned[0]
	}
	d.returned = outer
	return result
}

// noteCommand notes a call that runs a command, which is shell text or a list of words.
func (d *driver) noteCommand(call *syntax.Call, arguments arguments, vars variables) {
	line := arguments.get(0, "args")
	text := line.text
	if line.isList {
		words := make([]string, len(line.items))
		for i, item := range line.items {
			words[i] = shellQuoted(item.String())
		}
		text = strings.Join(words, " ")
	}
	if !strings.Contains(text, " ") && !isScript(unquoted(text)) {
		return
	}
	if dir, given := arguments.named["cwd"]; given {
		text = "cd " + shellQuoted(dir.String()) + "\n" + text
	}
	environ := maps.Clone(d.globals)
	maps.Copy(environ, vars)
	for _, name := range slices.Sorted(maps.Keys(environ)) {
		if variable, ok := strings.CutPrefix(name, environPrefix); ok {
			text = "export " + variable + "=" + shellQuoted(environ[name].String()) + "\n" + text
		}
	}
	found := Command{fragment{text, cmp.Or(d.helperCall, call.In(d.file))}, d.undecided == 0}
	if len(d.commands) < maxFragments && !slices.Contains(d.commands, found) {
		d.commands = append(d.commands, found)
	}
}

func shellQuoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
