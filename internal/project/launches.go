package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/source"
)

func (x *Index) readLaunches(previous *Index) {
	var scripts []string
	for _, name := range x.paths {
		if settings.MayLaunch(name) || settings.MayDeclareConsoleScripts(name) {
			scripts = append(scripts, name)
		}
	}
	texts, found := make([]*source.File, len(scripts)), make([][]settings.Launch, len(scripts))
	Parallel(len(scripts), func(i int) { texts[i], _ = x.Read(scripts[i]) })
	// One script can call another, so a change in any of them renews all.
	unchanged := x.SameLayout(previous) && slices.Equal(previous.scripts, texts)
	if unchanged {
		x.consoles = previous.consoles
	} else {
		x.consoles = settings.ConsoleScripts(x.Project)
	}
	driven := x.readDrivers()
	if unchanged && slices.Equal(previous.drivers, x.drivers) {
		x.scripts, x.allLaunches, x.launches = texts, previous.allLaunches, previous.launches
		return
	}
	Parallel(len(scripts), func(i int) { found[i] = settings.LaunchesIn(x.Project, scripts[i], x.consoles...) })
	found = append(found, driven...)
	byScript := map[string][]*settings.Launch{}
	for _, launches := range found {
		for i := range launches {
			if !slices.ContainsFunc(launches[i].Args, func(word settings.Word) bool { return word.Text == "--help" }) {
				byScript[launches[i].Script] = append(byScript[launches[i].Script], &launches[i])
			}
		}
	}
	x.scripts, x.allLaunches, x.launches = texts, byScript, map[string][]*settings.Launch{}
	for script, launches := range byScript {
		x.launches[script] = distinct(launches)
	}
}

// readDrivers finds the Python files that launch others, and gives their launches. Those of tests are toys, and left out.
func (x *Index) readDrivers() [][]settings.Launch {
	starts := make([]bool, len(x.Files))
	Parallel(len(starts), func(i int) {
		starts[i] = !source.IsTest(x.Files[i].Path) && Memo(x.Files[i], "starts processes", startsProcesses)
	})
	var starters []starter
	for i, file := range x.Files {
		if starts[i] {
			starters = append(starters, starter{file, NewWord(path.Base(strings.TrimSuffix(strings.TrimSuffix(file.Path, ".py"), "/__init__")))})
		}
	}
	if len(starters) == 0 {
		return nil
	}
	found, helpers := make([][]settings.Launch, len(x.Files)), make([][]*File, len(x.Files))
	Parallel(len(found), func(i int) {
		file := x.Files[i]
		if source.IsTest(file.Path) || !Memo(file, "names a launcher", namesLauncher) && !starts[i] || !settings.MentionsProgram(file.Text, x.consoles) {
			return
		}
		for _, s := range starters {
			if s.file != file && s.mayBeImportedBy(file) && file.MayName(Memo(s.file, "starting functions", startingFunctions)...) {
				helpers[i] = append(helpers[i], s.file)
			}
		}
		commandsOf := func(file *File) []settings.Command { return settings.CommandsOf(x.Project, file.Tree()) }
		if len(helpers[i]) > 0 {
			found[i] = settings.LaunchesBy(x.Project, file.File, commandsOf(file), x.consoles)
		} else if starts[i] {
			found[i] = settings.LaunchesBy(x.Project, file.File, Memo(file, "commands", commandsOf), x.consoles)
		}
	})
	for i, launches := range found {
		if len(launches) > 0 {
			x.drivers = append(append(x.drivers, x.Files[i]), helpers[i]...)
		}
	}
	return found
}

// starter is a file that may start processes, with the last name of its module.
type starter struct {
	file   *File
	module Word
}

// mayBeImportedBy goes by the rule that a driver finds its helpers from its own folder upwards, and so spells the rest of their path.
func (s starter) mayBeImportedBy(file *File) bool {
	if !file.MayName(s.module) {
		return false
	}
	for dir := path.Dir(s.file.Path); dir != "." && dir != "/" && !strings.HasPrefix(file.Path, dir+"/"); dir = path.Dir(dir) {
		if !file.MayName(NewWord(path.Base(dir))) {
			return false
		}
	}
	return true
}

func startsProcesses(file *File) bool { return settings.StartsProcesses(file.Text) }

func namesLauncher(file *File) bool { return file.MayName(launcherWords...) }

// A file that names none of these hands no launch to a helper, and need not be parsed to find out.
var launcherWords = Words("python", "python3", "executable", "torchrun", "launch", "deepspeed", "srun", "sbatch", "mpirun", "bash", "sh")

func startingFunctions(file *File) (names []Word) {
	for _, function := range file.FunctionsNaming(Words(settings.StartingCalls...)...) {
		names = append(names, NewWord(function.Name))
	}
	return names
}

// Prefer puts first, in Launches and Configs, those that use one of some sorted paths. It must come before any run.
func (x *Index) Prefer(paths []string) { x.preferred = paths }

func (x *Index) isPreferred(path string) bool {
	_, found := slices.BinarySearch(x.preferred, path)
	return found
}

func (x *Index) usesPreferred(launch *settings.Launch) bool {
	return slices.ContainsFunc(launch.Sources(), x.isPreferred) || slices.ContainsFunc(launch.Args, func(word settings.Word) bool {
		text := word.Text[strings.IndexByte(word.Text, '=')+1:]
		return settings.IsConfig(text) && slices.ContainsFunc(settings.FindFiles(x, launch.Dir, text), x.isPreferred)
	})
}

// followedBy adds to first what only rest has.
func followedBy[T comparable](first, rest []T) []T {
	for _, item := range rest {
		if !slices.Contains(first, item) {
			first = append(first, item)
		}
	}
	return first
}

// Launches returns the few ways of starting a script that differ the most.
func (x *Index) Launches(script string) []*settings.Launch {
	if len(x.preferred) == 0 {
		return x.launches[script]
	}
	preferred := slices.DeleteFunc(slices.Clone(x.allLaunches[script]), func(launch *settings.Launch) bool { return !x.usesPreferred(launch) })
	return followedBy(distinct(preferred), x.launches[script])
}

// AllLaunches returns every way of starting a script.
func (x *Index) AllLaunches(script string) []*settings.Launch { return x.allLaunches[script] }

// MostTellingLaunch prefers a launch with several processes, then one with few unknown words, then one with many features.
// It is nil if there is none.
func (x *Index) MostTellingLaunch(script string) *settings.Launch {
	launches := x.allLaunches[script]
	if slices.ContainsFunc(launches, (*settings.Launch).MakesGroup) {
		launches = slices.DeleteFunc(slices.Clone(launches), func(launch *settings.Launch) bool { return !launch.MakesGroup() })
	}
	if len(launches) == 0 {
		return nil
	}
	unknownWords := func(launch *settings.Launch) int {
		return len(slices.DeleteFunc(slices.Clone(launch.Args), func(word settings.Word) bool { return !word.Partial }))
	}
	return slices.MinFunc(launches, func(a, b *settings.Launch) int {
		return cmp.Or(unknownWords(a)-unknownWords(b), len(features(b))-len(features(a)))
	})
}

// FrontPageLaunch is the first launch of a script in the project's own README, or nil.
func (x *Index) FrontPageLaunch(script string) *settings.Launch {
	for _, launch := range x.allLaunches[script] {
		if launch.At.File != nil && strings.EqualFold(launch.At.File.Path, "README.md") {
			return launch
		}
	}
	return nil
}

// ConsoleFunctions lists the functions of a file that console scripts call.
func (x *Index) ConsoleFunctions(file string) (functions []string) {
	for _, console := range x.consoles {
		if console.Script == file && !slices.Contains(functions, console.Function) {
			functions = append(functions, console.Function)
		}
	}
	return functions
}

// distinct picks, one after the other, the launch with the most features that those before it lack.
func distinct(launches []*settings.Launch) (picked []*settings.Launch) {
	const most = 6
	seen := map[string]bool{}
	for len(picked) < most {
		var best *settings.Launch
		var bestNew []string
		for _, launch := range launches {
			if unseen := slices.DeleteFunc(features(launch), func(f string) bool { return seen[f] }); len(unseen) > len(bestNew) {
				best, bestNew = launch, unseen
			}
		}
		// Past the first few, only another configuration file is worth a run.
		if best == nil || len(picked) >= 3 && !slices.ContainsFunc(bestNew, settings.IsConfig) {
			break
		}
		for _, feature := range bestNew {
			seen[feature] = true
		}
		picked = append(picked, best)
	}
	return withPlainer(picked, launches)
}

// withPlainer puts after a launch the nearest one that only leaves something out, since a further flag
// such as --eval can turn training off.
func withPlainer(picked, launches []*settings.Launch) []*settings.Launch {
	const most = 2
	covers := func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(feature string) bool { return !slices.Contains(all, feature) })
	}
	for i, added := 0, 0; i < len(picked) && added < most; i++ {
		own := features(picked[i])
		var nearest *settings.Launch
		var shared []string
		for _, launch := range launches {
			if other := features(launch); len(other) > len(shared) && covers(own, other) && !covers(other, own) {
				nearest, shared = launch, other
			}
		}
		if nearest != nil && !slices.Contains(picked, nearest) {
			picked, added = slices.Insert(picked, i+1, nearest), added+1
		}
	}
	return picked
}

// features are the parts of a launch that can change which code runs: not sizes, rates or folders.
func features(launch *settings.Launch) []string {
	found := []string{"launcher " + launch.Launcher + " " + launch.Function}
	flag := ""
	for _, word := range launch.Args {
		text := word.Text
		if before, after, joined := strings.Cut(text, "="); joined {
			flag, text = before, after
			found = append(found, flag)
		} else if strings.HasPrefix(text, "--") {
			flag = text
			found = append(found, flag)
			continue
		}
		constant := py.ParseConstant(text)
		_, isSwitch := constant.(bool)
		isConfig := settings.IsConfig(text) || slices.Contains([]string{".txt", ".ini", ".conf", ".cfg", ".gin"}, path.Ext(text))
		if isSwitch || constant == int64(0) || constant == int64(1) || isConfig || constant == nil && !word.Partial && !strings.ContainsAny(text, "/.") {
			found = append(found, flag+" "+text)
		}
	}
	return found
}
