package settings

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// LaunchesIn lists the commands that one script or Markdown file runs, also through other scripts.
// A test that the text does not decide goes both ways, so a command may come once for each set of arguments.
// A script's own arguments are unknown, but their defaults hold.
func LaunchesIn(p source.Project, name string, consoles ...ConsoleScript) []Launch {
	if !MayLaunch(name) {
		return nil
	}
	file, err := p.Read(name)
	sh := &shell{project: p, paths: p.Paths(), consoles: consoles, entry: file, file: file}
	if err != nil || !MentionsProgram(file.Text, consoles) {
		return nil
	}
	if isScript(name) {
		sh.runScript(file, &state{})
	} else {
		sh.runMarkdown(file)
	}
	for i := range sh.found.launches {
		sh.found.launches[i].Entry = name
	}
	return sh.found.launches
}

// MayLaunch says whether LaunchesIn reads files of this name.
func MayLaunch(name string) bool { return isScript(name) || path.Ext(name) == ".md" }

func isScript(name string) bool {
	switch path.Ext(name) {
	case ".sh", ".bash", ".slurm", ".sbatch", ".pbs":
		return true
	}
	return false
}

// MentionsProgram only saves work: a text without any of these words starts nothing.
func MentionsProgram(text string, consoles []ConsoleScript) bool {
	return slices.ContainsFunc([]string{".py", "--module", ".sh", ".bash", "sbatch", ".slurm", ".pbs"}, func(word string) bool { return strings.Contains(text, word) }) ||
		slices.ContainsFunc(consoles, func(script ConsoleScript) bool { return strings.Contains(text, script.Name) }) || mentionsModule(text)
}

// mentionsModule looks for the option -m, also after other letters of Python's.
func mentionsModule(text string) bool {
	for found := true; found; {
		var before string
		before, text, found = strings.Cut(text, "-")
		if strings.HasPrefix(strings.TrimLeft(text, "uOBEIsS"), "m") && before != "" && strings.ContainsAny(before[len(before)-1:], " \t\n'\"") {
			return true
		}
	}
	return false
}

// launchSet keeps the first of the launches that differ only in where they stand.
type launchSet struct {
	launches []Launch
	seen     map[string]bool
}

func (s *launchSet) add(launch Launch) bool {
	var env []string
	for name, word := range launch.Env {
		env = append(env, name+"="+word.Text)
	}
	slices.Sort(env)
	parts := []string{launch.Script, launch.Function, launch.Dir, launch.Launcher, launch.Strategy, fmt.Sprint(launch.Processes, launch.GPUs, env)}
	for _, arg := range launch.Args {
		parts = append(parts, arg.Text)
	}
	key := strings.Join(parts, "\x00")
	if s.seen[key] {
		return false
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[key], s.launches = true, append(s.launches, launch)
	return true
}
