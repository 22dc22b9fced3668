package settings

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"gradvet/internal/source"
)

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
	launch.GPUs, launch.KnowsGPUs = c.state.gpus()
	launch.Args = make([]Word, 0, len(c.words)-1)
	for _, word := range c.words[1:] {
		launch.Args = append(launch.Args, word.toWord(launch.Dir))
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
		launch.Env[name] = value.toWord(launch.Dir)
	}
	if sh.variants == nil {
		sh.variants = map[source.Span]int{}
	}
	if sh.found.add(launch) {
		sh.variants[c.at]++
		sh.followDriver(file, c.state)
	}
}

// toWord replaces rootMark and unknownMark, for a command that runs in dir.
func (f fragment) toWord(dir string) Word {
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
