//go:build pytorch

package models_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/cases"
	"gradvet/internal/settings"
)

var record = flag.String("record", "", "write the logs of the conformance programs whose names match this expression")

// interpreters names the variables that give each environment's Python, and a folder with more packages for it.
var interpreters = map[string][2]string{
	"current": {"GRADVET_PYTHON", "GRADVET_PYTHON_PACKAGES"},
	"older":   {"GRADVET_OLDER_PYTHON", "GRADVET_OLDER_PYTHON_PACKAGES"},
}

type job struct {
	Files, Variables map[string]string
	Processes        int
	program          string
}

type result struct {
	Logs    [][]string
	Failure string
}

// runReally runs jobs in one environment, and checks its versions.
func runReally(t *testing.T, environment string, jobs []job) []result {
	t.Helper()
	python, packages := interpreters[environment][0], interpreters[environment][1]
	if os.Getenv(python) == "" {
		t.Fatalf("%s must name a Python with PyTorch; .ci/pytorch sets it", python)
	}
	request, err := json.Marshal(map[string]any{"Jobs": jobs, "Packages": slices.Sorted(maps.Keys(environments[environment]))})
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), os.Getenv(python), "-B", filepath.Join(cases.Repository(t), "testdata", "tools", "run_conformance.py"))
	command.Stdin, command.Stderr, command.Env = bytes.NewReader(request), os.Stderr, append(os.Environ(), "PYTHONPATH="+os.Getenv(packages))
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var reply struct {
		Results  []result
		Versions map[string]string
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for name, want := range environments[environment] {
		if got, _ := settings.ParseVersion(reply.Versions[name]); got != want {
			t.Errorf("the %s environment has %s %s, but the models are run as under %v", environment, name, reply.Versions[name], want)
		}
	}
	return reply.Results
}

// realLogs gives the logs by program and title.
func realLogs(t *testing.T, programs []program) map[string]map[string][]string {
	t.Helper()
	logs, jobs := map[string]map[string][]string{}, map[string][]job{}
	for _, p := range programs {
		logs[p.name] = map[string][]string{}
		for _, how := range p.runs {
			jobs[how.environment] = append(jobs[how.environment], job{p.files, p.variables, how.processes, p.name})
		}
	}
	for environment, jobs := range jobs {
		for i, outcome := range runReally(t, environment, jobs) {
			how := run{environment, jobs[i].Processes}
			if outcome.Failure != "" {
				t.Errorf("%s, %s: %s", jobs[i].program, how.title(0), outcome.Failure)
			}
			for rank, lines := range outcome.Logs {
				logs[jobs[i].program][how.title(rank)] = folded(lines)
			}
		}
	}
	return logs
}

// formatted writes each distinct log once, under all its titles.
func formatted(logs map[string][]string) string {
	var bodies, sections []string
	titles := map[string][]string{}
	for _, title := range slices.Sorted(maps.Keys(logs)) {
		body := strings.Join(logs[title], "\n")
		if titles[body] = append(titles[body], title); len(titles[body]) == 1 {
			bodies = append(bodies, body)
		}
	}
	for _, body := range bodies {
		sections = append(sections, "== "+strings.Join(titles[body], ", ")+"\n"+body+"\n")
	}
	return strings.Join(sections, "\n")
}

// TestRecordedLogs holds the recorded logs to the real libraries.
func TestRecordedLogs(t *testing.T) {
	chosen, err := regexp.Compile(*record)
	if err != nil {
		t.Fatal(err)
	}
	programs := slices.DeleteFunc(conformancePrograms(t), func(p program) bool { return !chosen.MatchString(p.name) })
	if len(programs) == 0 {
		t.Fatal("no program matches", *record)
	}
	logs := realLogs(t, programs)
	for _, p := range programs {
		if *record != "" {
			if err := os.WriteFile(p.logPath, []byte(formatted(logs[p.name])), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		recorded := p.recorded(t)
		for title, lines := range logs[p.name] {
			if text, _ := difference(lines, recorded[title]); text != "" {
				t.Errorf("%s, %s: the library departs from the recorded log\n%s", p.name, title, text)
			}
		}
	}
}
