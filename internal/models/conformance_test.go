package models_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
	"gradvet/internal/source"
	"gradvet/internal/torch"
)

// recorder is the module conformance under the models. Its twin is testdata/tools/conformance.py.
type recorder struct {
	*torch.World
	processes int
	lines     []loggedLine
	// seen counts the events that communicated has looked at; untold holds the paths with a collective that it has not told of.
	seen   int
	untold guard.Guard
}

type loggedLine struct {
	guard guard.Guard
	text  string
}

func (r *recorder) External(path string) py.Value {
	switch path {
	case "conformance.PROCESSES":
		return int64(r.processes)
	case "conformance.log":
		return &eval.Native{Name: path, Run: func(in *eval.Interp, call py.Args) py.Value {
			modes := []py.Value{in.Either(r.Tensors.GradEnabled, "", "[no grad]"), in.Either(r.Tensors.AutocastEnabled, "[autocast]", "")}
			r.log("", slices.Concat(call.Values(), modes))
			return py.None
		}}
	case "conformance.communicated":
		return &eval.Native{Name: path, Run: func(*eval.Interp, py.Args) py.Value { return r.communicated() }}
	}
	return r.World.External(path)
}

// log adds a line for each combination of the values' alternatives.
func (r *recorder) log(text string, values []py.Value) {
	if len(values) == 0 {
		r.lines = append(r.lines, loggedLine{r.In.Paths, strings.TrimSpace(text)})
		return
	}
	r.In.Each(values[0], func(value py.Value) {
		word, isText := r.In.Concrete(value).(string)
		if value = r.In.Concrete(value); !isText && py.IsConstant(value) {
			word = py.Repr(value)
		} else if !isText {
			word = "?"
		}
		r.log(strings.TrimSpace(text+" "+word), values[1:])
	})
}

func (r *recorder) communicated() py.Value {
	for _, logged := range r.Log.All()[r.seen:] {
		if collective, ok := logged.(*event.Collective); ok {
			r.untold = r.Guards.Or(r.untold, collective.Guard)
		}
	}
	answer := r.In.Bool(r.untold)
	r.seen, r.untold = len(r.Log.All()), r.Guards.Unless(r.untold, r.In.Paths)
	return answer
}

func interpret(t *testing.T, p program, how run) *recorder {
	t.Helper()
	reader := plan.NewReader(project.Open(source.InMemory(p.files), nil, nil))
	setup := host.Setup{
		Script: "main.py", Files: reader, Distributed: new(how.processes > 1), Versions: settings.Versions{},
		Launch: &settings.Launch{Script: "main.py", Env: map[string]settings.Word{}},
	}
	for name, version := range environments[how.environment] {
		setup.Versions[name] = settings.Range{Min: version, Max: version}
	}
	for name, value := range p.variables {
		setup.Launch.Env[name] = settings.Word{Text: value}
	}
	in := eval.New(t.Context(), reader, precision.Default(), 4_000_000)
	r := &recorder{World: torch.New(in, host.New(in, setup)), processes: how.processes}
	in.Library = r
	if err := in.Run(func() { in.RunScript("main.py") }); err != nil {
		t.Fatal(err)
	}
	return r
}

// linesOf gives one rank's lines, on a machine without a GPU. Only schedules may be left open: any other doubt marks the line.
func (r *recorder) linesOf(rank int) (lines []loggedLine) {
	guards := r.Guards
	for _, line := range r.lines {
		g := guards.Given(guards.Shipped(line.guard), guards.Shipped(r.Host.First()), rank == 0)
		if g = guards.Given(g, r.Host.HasGPU(), false); !guards.Possible(g) {
			continue
		}
		if guards.Mentions(g, ^guard.Schedule) {
			g, line.text = guard.True, line.text+" (undecided)"
		}
		lines = append(lines, loggedLine{g, line.text})
	}
	return lines
}

// outcomes visits the log under each outcome of the schedules, until visit returns true.
func (r *recorder) outcomes(world guard.Guard, done []string, rest []loggedLine, visit func([]string) bool) bool {
	for i, line := range rest {
		if r.Guards.Implies(world, line.guard) {
			done = append(done, line.text)
		} else if r.Guards.Compatible(world, line.guard) {
			return r.outcomes(r.Guards.And(world, line.guard), slices.Clip(done), rest[i:], visit) ||
				r.outcomes(r.Guards.Unless(world, line.guard), slices.Clip(done), rest[i:], visit)
		}
	}
	return visit(done)
}

// nearest shows how the outcome that is most like the wanted log differs from it.
func (r *recorder) nearest(rank int, want []string) (text string) {
	best := -1
	r.outcomes(guard.True, nil, r.linesOf(rank), func(got []string) bool {
		if found, common := difference(folded(got), want); common > best || found == "" {
			text, best = found, common
		}
		return text == ""
	})
	return text
}

// TestConformance holds the models to the logs of the real libraries, which TestRecordedLogs confirms.
func TestConformance(t *testing.T) {
	for _, p := range conformancePrograms(t) {
		t.Run(p.name, func(t *testing.T) {
			logs := p.recorded(t)
			for _, how := range p.runs {
				r := interpret(t, p, how)
				for rank := range how.processes {
					if want := logs[how.title(rank)]; len(want) == 0 {
						t.Errorf("%s has no log for %s", p.logPath, how.title(rank))
					} else if text := r.nearest(rank, want); text != "" {
						t.Fatalf("%s: the model departs from the library\n%s", how.title(rank), text)
					}
				}
			}
		})
	}
}

func TestConformanceNoticesADeparture(t *testing.T) {
	const prelude = "import torch, somewhere\nfrom conformance import log, communicated\n"
	for code, want := range map[string]string{
		"with torch.no_grad():\n    log('step')\n":                   "step [no grad]",
		"if somewhere.test():\n    log('step')\n":                    "step (undecided)",
		"log('step', somewhere.value)\n":                             "step ?",
		"torch.distributed.barrier()\nlog('step', communicated())\n": "step True",
	} {
		r := interpret(t, program{files: map[string]string{"main.py": prelude + code}}, run{"current", 2})
		if text := r.nearest(0, []string{"step"}); !strings.Contains(text, "got     "+want) {
			t.Errorf("%q gives %q, want %q", code, text, want)
		}
	}
}
