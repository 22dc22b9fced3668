package settings

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

// Job is a command that the user is about to run, exactly as it will be typed.
type Job struct {
	Command string
	// Dir is the folder that it is typed in, and Root the project's. Both are absolute.
	Dir, Root string
	// Read opens a file by its absolute path: a job's script need not be one of the project's files.
	Read func(abs string) (*source.File, error)
}

// Launches lists the programs of the project that the job starts. If there is none, the error says why.
func (j Job) Launches(p source.Project, consoles []ConsoleScript) ([]Launch, error) {
	typed := source.NewFile(typedName, j.shellText())
	if nestsTooDeeply(typed.Text) {
		return nil, errors.New("it is nested too deeply")
	}
	if _, err := bash.NewParser().Parse(strings.NewReader(typed.Text), ""); err != nil {
		return nil, fmt.Errorf("it is no shell command: %w", err)
	}
	sh := &shell{project: p, paths: p.Paths(), consoles: consoles, entry: typed, file: typed, job: &j}
	start := &state{hasArguments: true, dir: "."}
	if dir, inside := source.Within(j.Root, j.Dir); inside {
		start.dir = dir
	}
	sh.runScript(typed, start)
	if len(sh.found.launches) == 0 {
		return nil, errors.New(sh.whyNoLaunch())
	}
	for i := range sh.found.launches {
		sh.found.launches[i].IsJob = true
	}
	return withoutPlacesIn(typed, sh.found.launches), nil
}

// Files lists by absolute path what the words of the command may name.
func (j Job) Files() (files []string) {
	for _, word := range append(strings.Fields(j.Command), j.Command) {
		files = append(files, j.abs(unquoted(word[strings.IndexByte(word, '=')+1:])))
	}
	return files
}

func (j Job) abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(j.Dir, name)
}

// shellText quotes a command that is the bare path of a file, which the user's own shell has already unquoted.
func (j Job) shellText() string {
	if _, err := j.Read(j.abs(j.Command)); err != nil {
		return j.Command
	}
	quoted, err := bash.Quote(filepath.ToSlash(j.Command), bash.LangBash)
	if err != nil {
		return j.Command
	}
	if programOf(j.Command) == otherProgram {
		return "sbatch " + quoted
	}
	return quoted
}

// markRoot writes the project's root as rootMark, where a word or its value after = starts with a path to it.
func (j *Job) markRoot(word string) string {
	if j == nil {
		return word
	}
	roots := []string{filepath.ToSlash(j.Root)}
	if _, inside := source.Within(j.Root, j.Dir); !inside {
		relative := source.Relative(j.Dir, j.Root)
		roots = append(roots, relative, "./"+relative)
	}
	start := strings.IndexByte(word, '=') + 1
	for _, root := range roots {
		if rest, ok := strings.CutPrefix(word[start:], root); ok && (strings.HasPrefix(rest, "/") || rest == "" && path.IsAbs(root)) {
			return word[:start] + rootMark + rest
		}
	}
	return word
}

// jobScript reads a script of a job from the disk, whatever its suffix and wherever it lies. It gives nil for any other file.
func (sh *shell) jobScript(name string, s *state) *source.File {
	if sh.job == nil || !isKnown(name) {
		return nil
	}
	places := []string{sh.job.abs(name)}
	if rest, ok := strings.CutPrefix(name, rootMark); ok {
		places = []string{filepath.Join(sh.job.Root, rest)}
	} else if !filepath.IsAbs(name) {
		places = slices.Insert(places, 0, filepath.Join(sh.job.Root, s.dir, name))
	}
	for _, abs := range places {
		file, err := sh.job.Read(abs)
		if rel, inside := source.Within(sh.job.Root, abs); inside && err == nil {
			file, err = sh.project.Read(rel)
		}
		if err == nil && (isScript(name) || startsAsScript(file.Text)) {
			return file
		}
	}
	return nil
}

// startsAsScript reports whether the first line names a shell, or is a directive to a scheduler.
func startsAsScript(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok {
		return slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool { return programOf(word) == shellProgram })
	}
	return slices.ContainsFunc([]string{"#SBATCH", "#PBS", "#BSUB", "#$"}, func(directive string) bool { return strings.HasPrefix(first, directive) })
}

// isTyped reports whether a path means just what it says: the user typed it, in a known folder.
func (sh *shell) isTyped(s *state) bool { return sh.job != nil && sh.file == sh.entry && s.dir != "" }

// noteMissing remembers the first program that a job names in vain.
func (sh *shell) noteMissing(name string, s *state) {
	if sh.missing != "" {
		return
	}
	word := fragment{text: name}.toWord(".")
	switch {
	case word.Partial:
		sh.missing = "the name of its program, `" + word.Text + "`, depends on a variable or a command whose value is not known"
	case s.dir != "" && s.dir != "." && !path.IsAbs(name):
		sh.missing = "`" + word.Text + "`, seen from `" + s.dir + "`, is not in the project"
	default:
		sh.missing = "`" + word.Text + "` is not in the project"
	}
	if sh.file != sh.entry {
		sh.missing = "in " + sh.file.Path + ", " + sh.missing
	}
}

func (sh *shell) whyNoLaunch() string {
	switch {
	case sh.missing != "":
		return sh.missing
	case sh.steps > maxSteps:
		return "its scripts are too long to follow"
	}
	return "it runs no .py file, module or console script, by itself or through a launcher that gradvet knows"
}
