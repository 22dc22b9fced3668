package models_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gradvet/internal/settings"
)

// A conformance program, testdata/conformance/LIBRARY/NAME.py, logs what a library does; see docs/testing.md.
// NAME.log holds what it logs under the real library. Comments at its top say how it is run:
//
//	# processes: 1 2              (default: 1)
//	# environments: current older (default: current)
//	# variables: NAME=value       (default: none)
//
// The folder's files whose names start with _ stand beside each of its programs.
type program struct {
	name, logPath string
	files         map[string]string
	variables     map[string]string
	runs          []run
}

// run is one way to start a program.
type run struct {
	environment string
	processes   int
}

func (r run) title(rank int) string { return fmt.Sprintf("%s %d/%d", r.environment, rank, r.processes) }

// environments holds the versions that .ci/pytorch installs.
var environments = map[string]map[string]settings.Version{
	"current": {
		"torch":             {Major: 2, Minor: 13},
		"accelerate":        {Major: 1, Minor: 13},
		"transformers":      {Major: 5, Minor: 17},
		"trl":               {Major: 1, Minor: 20},
		"pytorch-lightning": {Major: 2, Minor: 6},
	},
	"older": {
		"torch":             {Major: 2, Minor: 5},
		"accelerate":        {Major: 1, Minor: 13},
		"transformers":      {Major: 4, Minor: 57},
		"trl":               {Minor: 24},
		"pytorch-lightning": {Major: 2, Minor: 6},
	},
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func conformancePrograms(t *testing.T) (programs []program) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", "conformance", "*", "[^_]*.py"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no conformance programs", err)
	}
	for _, path := range paths {
		programs = append(programs, readProgram(t, path))
	}
	return programs
}

func readProgram(t *testing.T, path string) program {
	t.Helper()
	text, stem := readText(t, path), strings.TrimSuffix(path, ".py")
	p := program{
		name: filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(stem), logPath: stem + ".log",
		files: map[string]string{"main.py": text}, variables: map[string]string{},
	}
	beside, err := filepath.Glob(filepath.Join(filepath.Dir(path), "_*.*"))
	if err != nil {
		t.Fatal(err)
	}
	for _, other := range beside {
		p.files[filepath.Base(other)] = readText(t, other)
	}
	header := func(key, fallback string) []string {
		if match := regexp.MustCompile(`(?m)^# ` + key + `: (.*)$`).FindStringSubmatch(text); match != nil {
			return strings.Fields(match[1])
		}
		return strings.Fields(fallback)
	}
	for _, assignment := range header("variables", "") {
		name, value, _ := strings.Cut(assignment, "=")
		p.variables[name] = value
	}
	for _, environment := range header("environments", "current") {
		for _, count := range header("processes", "1") {
			processes, _ := strconv.Atoi(count)
			if environments[environment] == nil || processes < 1 || processes > 2 {
				t.Fatalf("%s: cannot run %s processes in the environment %s", path, count, environment)
			}
			p.runs = append(p.runs, run{environment, processes})
		}
	}
	return p
}

// folded drops each block of lines that repeats the one before it, since a model samples the passes of a loop.
func folded(lines []string) (kept []string) {
	for _, line := range lines {
		kept = append(kept, line)
		for size, end := 1, len(kept); 2*size <= end; size++ {
			if slices.Equal(kept[end-size:], kept[end-2*size:end-size]) {
				kept = kept[:end-size]
				break
			}
		}
	}
	return kept
}

// recorded reads a program's logs by their titles. A line "== title, title" starts each.
func (p program) recorded(t *testing.T) map[string][]string {
	t.Helper()
	logs := map[string][]string{}
	for _, section := range strings.Split("\n"+readText(t, p.logPath), "\n== ")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		for title := range strings.SplitSeq(lines[0], ", ") {
			logs[title] = lines[1:]
		}
	}
	return logs
}

// difference shows where two logs part, or is empty. It also gives the number of lines before that.
func difference(got, want []string) (text string, common int) {
	for common < min(len(got), len(want)) && got[common] == want[common] {
		common++
	}
	if common == len(got) && common == len(want) {
		return "", common
	}
	next := func(lines []string) string {
		return strings.Join(lines[common:min(len(lines), common+4)], "\n        ")
	}
	return fmt.Sprintf("after   %s\ngot     %s\nwant    %s", strings.Join(want[max(0, common-3):common], "\n        "), next(got), next(want)), common
}
