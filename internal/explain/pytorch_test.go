//go:build pytorch

package explain

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/analyzers"
	"gradvet/internal/cases"
	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// logged is a crashing case with what PyTorch printed for it.
type logged struct {
	cases.Case
	bug cases.Tree
	log string
}

var (
	runnerFrames = regexp.MustCompile(`(?m)^  File "(?:[^"]*ranks\.py|<frozen runpy>)".*\n(?:    .*\n)*| *# expect`)
	environment  = regexp.MustCompile(`/[^"\s]*/lib/python`)
	scratch      = regexp.MustCompile(`/[^"\s]*gradvet-case-\w+/project/`)
)

// realLogs reads what `run_cases.py --logs` kept. Every path in them is another machine's.
func realLogs(t *testing.T) (all []logged) {
	t.Helper()
	folder := os.Getenv("GRADVET_CASE_LOGS")
	if folder == "" {
		t.Fatal("GRADVET_CASE_LOGS must name the folder that `run_cases.py --logs` wrote; .ci/pytorch does both")
	}
	for _, c := range cases.All(t) {
		bug, fails := c.Tree(cases.Bug)
		if !fails || c.Error == "HANG" || strings.HasPrefix(c.Error, "AssertionError") || strings.Contains(c.Needs, "CUDA") {
			continue
		}
		log, err := os.ReadFile(filepath.Join(folder, c.Name+".log"))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, logged{c, bug, environment.ReplaceAllString(runnerFrames.ReplaceAllString(string(log), ""), "/env/lib/python")})
	}
	return all
}

// remembering analyses an unchanging project once for each set of facts.
type remembering struct {
	engine.Engine
	results map[string]engine.Result
}

func (r *remembering) Analyze(ctx context.Context, project source.Project, options engine.Options) (engine.Result, error) {
	key := fmt.Sprint(*options.Crash, options.TorchVersion)
	if _, known := r.results[key]; !known {
		result, err := r.Engine.Analyze(ctx, project, options)
		if err != nil {
			return result, err
		}
		r.results[key] = result
	}
	return r.results[key], nil
}

// installed writes trees into folders of one project.
func installed(t *testing.T, trees map[string]cases.Tree) project {
	t.Helper()
	p := project{t.TempDir(), source.NewSnapshot(), check.NewWith(analyzers.All(), func() check.Engine {
		return &remembering{results: map[string]engine.Result{}}
	})}
	for folder, tree := range trees {
		if err := tree.Write(filepath.Join(p.root, folder)); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// isRight reports whether the first cause touches a marked line, under a rule that the case allows.
func (c logged) isRight(answer Answer, folder string) bool {
	if len(answer.Findings) == 0 {
		return false
	}
	first := answer.Findings[0]
	places := []source.Span{first.At}
	for _, step := range first.Trace {
		places = append(places, step.At)
	}
	return first.Rule == c.Rule && slices.ContainsFunc(places, func(at source.Span) bool {
		return slices.ContainsFunc(c.bug.Expect, func(line cases.Line) bool {
			return at.File.Path == path.Join(folder, line.Path) && at.File.Position(at.Start).Line <= line.Number && line.Number <= at.File.Position(at.End).Line
		})
	})
}

// measure demands the right cause first for 95% of the logs, under each damage.
func measure(t *testing.T, all []logged, under []damage, home func(logged) (p project, folder string)) {
	t.Helper()
	for _, d := range under {
		var wrong []string
		for _, c := range all {
			p, folder := home(c)
			log := scratch.ReplaceAllString(c.log, path.Join("/home/me/work", folder)+"/")
			random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(c.Name))), 0))
			if !c.isRight(p.explain(t, d.apply(log, random)), folder) {
				wrong = append(wrong, c.Name)
			}
		}
		t.Logf("%s: %d of %d; wrong: %v", d.name, len(all)-len(wrong), len(all), wrong)
		if 20*len(wrong) > len(all) {
			t.Errorf("%s: fewer than 95%% are right", d.name)
		}
	}
}

func TestRealLogsOfEachProgram(t *testing.T) {
	all, projects := realLogs(t), map[string]project{}
	for _, c := range all {
		projects[c.Name] = installed(t, map[string]cases.Tree{".": c.bug})
	}
	measure(t, all, damages, func(c logged) (project, string) { return projects[c.Name], "." })
}

func TestRealLogsInOneProject(t *testing.T) {
	all, trees := realLogs(t), map[string]cases.Tree{}
	for _, c := range all {
		trees[c.Name] = c.bug
	}
	whole := installed(t, trees)
	// An error line alone is the same for dozens of the programs.
	framed := slices.DeleteFunc(slices.Clone(damages), func(d damage) bool { return d.name == "error line alone" })
	framed = append(framed, damage{"no folder", func(log string, _ *rand.Rand) string {
		return regexp.MustCompile(`/home/me/work/\w+/[\w-]+/`).ReplaceAllString(log, "")
	}})
	measure(t, all, framed, func(c logged) (project, string) { return whole, c.Name })
}

// The other programs of the project still fail with the same errors, but did not print this log.
func TestRealLogsFindNoCauseOnceFixed(t *testing.T) {
	all, trees := realLogs(t), map[string]cases.Tree{}
	for _, c := range all {
		trees[c.Name] = c.bug
		if fixed, ok := c.Tree(cases.Fixed); ok {
			trees[c.Name+"-fixed"] = fixed
		}
	}
	whole := installed(t, trees)
	for _, c := range all {
		if _, ok := trees[c.Name+"-fixed"]; !ok {
			continue
		}
		// A log without a traceback fits any program with its error.
		if !scratch.MatchString(c.log) {
			continue
		}
		answer := whole.explain(t, scratch.ReplaceAllString(c.log, "/home/me/work/"+c.Name+"-fixed/"))
		if len(answer.Findings) > 0 {
			t.Errorf("%s: invented %v", c.Name, places(answer))
		}
	}
}
