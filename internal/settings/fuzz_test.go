package settings

import (
	"maps"
	"path"
	"slices"
	"testing"

	"gradvet/internal/source"
)

func checkSpan(t *testing.T, at source.Span) {
	t.Helper()
	if at.File == nil || at.Start < 0 || at.End < at.Start || at.End > len(at.File.Text) {
		t.Fatalf("the span %v is not in a file", at)
	}
}

func checkValue(t *testing.T, v *Value) {
	t.Helper()
	checkSpan(t, v.At)
	for _, item := range v.Items {
		checkValue(t, item)
	}
	for _, entry := range v.Entries {
		checkValue(t, entry.Value)
	}
}

func FuzzLoad(f *testing.F) {
	extensions := []string{".yaml", ".yml", ".json", ".toml"}
	for _, c := range formatCases {
		f.Add(uint8(slices.Index(extensions, path.Ext(c.name))), c.text)
	}
	for _, c := range referenceCases {
		f.Add(uint8(0), c[0])
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		file := source.NewFile("c.txt", text)
		for _, binding := range Bindings(file) {
			checkValue(t, binding.Value)
		}
		for _, option := range FileOptions(file) {
			checkSpan(t, option.At)
		}
		name := "c" + extensions[int(format)%len(extensions)]
		if value, err := Load(source.InMemory(files{name: text}), name); err == nil {
			checkValue(t, value)
			checkValue(t, Resolve(value))
		}
	})
}

func FuzzComposeHydra(f *testing.F) {
	for _, text := range hydraProject {
		f.Add(text, "model=[small,base]")
	}
	f.Fuzz(func(t *testing.T, text, override string) {
		project := maps.Clone(hydraProject)
		project["conf/main.yaml"] = text
		word := Word{Text: override, At: source.Span{File: source.NewFile("go.sh", override), End: len(override)}}
		if value, err := (Hydra{Dir: "conf", Name: "main", Overrides: []Word{word}}).Compose(source.InMemory(project)); err == nil {
			checkValue(t, value)
		}
	})
}

func FuzzLaunches(f *testing.F) {
	for _, c := range scriptCases {
		f.Add(false, c[0])
	}
	f.Add(true, readme)
	f.Fuzz(func(t *testing.T, markdown bool, text string) {
		name := map[bool]string{false: "go.sh", true: "README.md"}[markdown]
		project := projectWith(name, text)
		for _, launch := range LaunchesIn(project, name) {
			if _, err := project.Read(launch.Script); err != nil {
				t.Fatalf("%q is not in the project", launch.Script)
			}
			checkSpan(t, launch.At)
			for _, word := range slices.AppendSeq(launch.Args, maps.Values(launch.Env)) {
				checkSpan(t, word.At)
			}
		}
	})
}

func FuzzPins(f *testing.F) {
	for i, c := range pinCases {
		f.Add(uint8(i), c.text)
	}
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		for _, pin := range pinsFor(source.InMemory(files{pinCases[int(kind)%len(pinCases)].name: text}), ".") {
			checkSpan(t, pin.At)
		}
	})
}
