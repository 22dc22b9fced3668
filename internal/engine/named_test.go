package engine_test

import (
	"maps"
	"slices"
	"testing"

	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
	"gradvet/internal/source"
)

func TestOnlyRootsThatCanTouchTheNamedFilesRun(t *testing.T) {
	const step = trainer + "layer(x).sum().backward()\n"
	common := map[string]string{
		"a/first.py":   "import helper\n" + step,
		"a/helper.py":  "from deep import depth\n",
		"a/deep.py":    "class Net: pass\ndepth = 2\n",
		"b/second.py":  step,
		"b/second.sh":  "python b/second.py\n",
		"c/third.py":   step,
		"c/plugin.py":  "width = 2\n",
		"c/convert.py": "if __name__ == '__main__':\n    print()\n",
		"c/c.yaml":     "width: 2\n",
	}
	all := []string{"a/first.py", "b/second.py", "c/third.py"}
	for name, c := range map[string]struct {
		named, path, text string
		want              []string
	}{
		"a script":                    {named: "a/first.py", want: all[:1]},
		"a module, through another":   {named: "a/deep.py", want: all[:1]},
		"a launch script":             {named: "b/second.sh", want: all[1:2]},
		"an import in a function":     {"a/deep.py", "b/second.py", "def f():\n    from a import deep\n" + step, all[:2]},
		"an import by a string":       {"a/deep.py", "b/second.py", "import importlib\nimportlib.import_module('a.' + input())\n" + step, all[:2]},
		"a name that is no import":    {"a/deep.py", "b/second.py", "deep = 1\n" + step, all[:1]},
		"a module that settings name": {"a/deep.py", "c/c.yaml", "_target_: deep.Net\n", all},
		"a module that a string has":  {"a/deep.py", "c/plugin.py", "target = 'a.deep'\n", all},
		"a module that none imports":  {named: "c/plugin.py", want: all},
		"a configuration":             {named: "c/c.yaml", want: all},
		"a script without a step":     {named: "c/convert.py", want: all},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(common)
			if c.path != "" {
				files[c.path] = c.text
			}
			project := source.Memory{}
			for _, path := range slices.Sorted(maps.Keys(files)) {
				project = edited(t, project, path, "", files[path])
			}
			result := enginetest.Run(t, new(engine.Engine), project, engine.Options{Named: []string{c.named}})
			var reached []string
			for _, step := range result.Steps {
				reached = append(reached, step.At.File.Path)
			}
			ran := slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !result.Used[path] })
			if !slices.Equal(ran, c.want) || !slices.Equal(reached, c.want) {
				t.Errorf("ran %v, with steps in %v; want %v", ran, reached, c.want)
			}
		})
	}
}
