package config_test

import (
	"reflect"
	"strings"
	"testing"

	"gradvet/internal/analysis"
	"gradvet/internal/config"
	"gradvet/internal/finding"
)

var rules = []*analysis.Analyzer{{Name: "stale-graph"}, {Name: "backward-twice"}, {Name: "opt-in", OffByDefault: true}}

func parse(t *testing.T, path, text string) *config.Config {
	t.Helper()
	parsed, err := config.Parse(path, text, rules)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestEveryKey(t *testing.T) {
	got := parse(t, "/p/pyproject.toml", `
[tool.gradvet]
select = ["ALL"]
extend-select = ["opt-in"]
ignore = ["stale-graph"]
exclude = ["old"]
src = ["lib"]
torch-version = "2.4"
distributed = false
min-coverage = 80
baseline = "ci/base.json"
severity = { backward-twice = "error" }
[tool.gradvet.per-file-ignores]
"tests/*" = ["backward-twice"]
`)
	if !got.Exclude.Match("/p/old/a.py") || !got.IgnoresIn("/p/tests/a.py", "backward-twice") ||
		got.IgnoresIn("/p/a.py", "backward-twice") || got.IgnoresIn("/p/tests/a.py", "opt-in") {
		t.Errorf("the patterns are wrong: %+v", got)
	}
	got.Exclude, got.PerFileIgnores = nil, nil
	want := &config.Config{
		Path: "/p/pyproject.toml", Select: []string{"ALL"}, ExtendSelect: []string{"opt-in"}, Ignore: []string{"stale-graph"},
		Src: []string{"/p/lib"}, TorchVersion: "2.4", Distributed: new(false), Baseline: "/p/ci/base.json", MinCoverage: 80,
		Severity: map[string]finding.Severity{"backward-twice": finding.Error},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPyprojectWithoutOurTable(t *testing.T) {
	for _, text := range []string{
		"[tool.ruff]\n", "broken = [", "dependencies = ['gradvet']", "[project]\ndependencies = [\n  'gradvet',\n",
		"[tool.poetry.dependencies]\ngradvet = '*'\nbroken\n", "# [tool.gradvet]\n[tool.gradvet-extra]\nbroken\n",
	} {
		if got := parse(t, "/p/pyproject.toml", text); got != nil {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestBrokenPyprojectWithOurTable(t *testing.T) {
	for _, table := range []string{"[tool.gradvet]", `[ tool."gradvet".severity ] # why`, "[tool]\ngradvet.src = []", "tool.gradvet = {}", "[tool.gradvet"} {
		if _, err := config.Parse("/p/pyproject.toml", table+"\n[project]\nbroken\n", rules); err == nil {
			t.Errorf("%q was passed over", table)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"min-coverage = 120":                               ":1: `min-coverage` must be a number from 0 to 100",
		"min-coverage = '80'":                              ":1: `min-coverage` must be a number from 0 to 100",
		"\nselct = []":                                     ":2: unknown key `selct`; did you mean `select`?",
		"[tool.gradvet]\n\ntorch_version = '2.4'":          ":3: unknown key `torch_version`; did you mean `torch-version`?",
		"ignore = [\n  'opt-in',\n  'stale_graf',\n]":      ":3: unknown rule `stale_graf`; did you mean `stale-graph`?",
		"select = ['all']":                                 ":1: unknown rule `all`; did you mean `ALL`?",
		"[severity]\nopt-in = 'error'\ntwice = 'error'":    ":3: unknown rule `twice`; did you mean `backward-twice`?",
		"\nseverity = { opt-in = 'warn' }":                 ":2: unknown severity `warn`; did you mean `warning`?",
		"[per-file-ignores]\n'a.py' = []\n'b.py' = ['op']": ":3: unknown rule `op`",
		"select = 'opt-in'":                                ":1: `select` must be a list of strings",
		"src = [1]":                                        ":1: `src` must be a list of strings",
		"torch-version = 2.10":                             ":1: `torch-version` must be a string",
		"torch-version = 'latest'":                         `:1: "latest" is not a PyTorch version`,
		"distributed = 'yes'":                              ":1: `distributed` must be true or false",
		"exclude = ['[a']":                                 `:1: "[a" is not a valid pattern`,
		"src = []\nignore = [,]":                           ":2: invalid TOML",
	} {
		if _, err := config.Parse("/p/gradvet.toml", text, rules); err == nil || !strings.HasPrefix(err.Error(), "/p/gradvet.toml"+want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestRuleSelection(t *testing.T) {
	for _, test := range []struct {
		file      string
		overrides config.Overrides
		want      string
	}{
		{"", config.Overrides{}, "stale-graph backward-twice"},
		{"select = []", config.Overrides{}, ""},
		{"extend-select = ['opt-in']", config.Overrides{Ignore: []string{"stale-graph"}}, "backward-twice opt-in"},
		{"select = ['ALL']\nignore = ['stale-graph']", config.Overrides{}, "backward-twice opt-in"},
		{"select = ['opt-in']\nignore = ['ALL']", config.Overrides{}, "opt-in"},
		{"ignore = ['stale-graph']", config.Overrides{Select: []string{"stale-graph"}}, "stale-graph"},
		{"ignore = ['stale-graph']", config.Overrides{ExtendSelect: []string{"stale-graph"}}, "stale-graph backward-twice"},
	} {
		settings := parse(t, "/p/gradvet.toml", test.file).With(test.overrides)
		var got []string
		for _, rule := range rules {
			if settings.Enables(rule) {
				got = append(got, rule.Name)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%q under %+v enables %v, want %s", test.file, test.overrides, got, test.want)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, test := range []struct{ pattern, matched, missed string }{
		{"old", "/up/p/x/old/a.py", "/up/p/older/a.py"},
		{"old/", "/up/p/x/old/a.py", "/up/p/a.py"},
		{"up", "/up/p/up/a.py", "/up/p/a.py"},
		{"./old", "/up/p/old/a.py", "/up/p/x/old/a.py"},
		{"*_test.py", "/up/p/x/a_test.py", "/up/p/x/a.py"},
		{"tests/*.py", "/up/p/tests/deep/a.py", "/up/p/x/tests/a.py"},
		{"**/{a,b}/*.py", "/up/p/x/y/b/c.py", "/up/p/x/c.py"},
		{"../q", "/up/q/a.py", "/up/p/q/a.py"},
		{"/up/p/x", "/up/p/x/a.py", "/up/p/y/x/a.py"},
		{"!src/**", "/up/p/a.py", "/up/p/src/a.py"},
		{"!src/**", "/up/p/tools", "/up/p"},
		{"!src/core/*.py", "/up/p/src/a.py", "/up/p/src"},
		{"!src", "/up/p/a.py", "/up/p"},
	} {
		glob, err := config.NewGlob("/up/p", test.pattern)
		if err != nil || !glob.Match(test.matched) || glob.Match(test.missed) {
			t.Errorf("%s must match %s and not %s (%v)", test.pattern, test.matched, test.missed, err)
		}
	}
}
