//go:build pytorch

package differential_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/torchtest"
)

var recorded = flag.String("answers", "", "a file with the output of probe/ask.py, to use instead of running it")

// line is one line of a file of probes, with all its spellings.
type line struct {
	Place string
	// Misses lists the kinds of question on which the line lets the model stay silent.
	Misses []string
	Probes []probe
}

type probe struct {
	Text string
	// Program defines the probe, and Questions call it.
	Program   string
	Questions []question
}

// question is a function that answers yes by returning True, or by a backward that fails.
type question struct {
	Kind, Label, Body string
	Answer            bool
}

type answer string

const (
	yes    answer = "yes"
	no     answer = "no"
	silent answer = "nothing"
)

func python(t *testing.T, script string) []byte {
	t.Helper()
	executable := os.Getenv("GRADVET_PYTHON")
	if executable == "" {
		t.Fatal("GRADVET_PYTHON must name a Python with PyTorch; .ci/pytorch sets it")
	}
	command := exec.CommandContext(t.Context(), executable, "-B", filepath.Join("probe", script))
	command.Env = append(os.Environ(), "PYTHONPATH="+os.Getenv("GRADVET_PYTHON_PACKAGES"))
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return output
}

func realAnswers(t *testing.T) (lines []line) {
	t.Helper()
	var text []byte
	var err error
	if *recorded == "" {
		text = python(t, "ask.py")
	} else if text, err = os.ReadFile(*recorded); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &lines); err != nil || len(lines) == 0 {
		t.Fatal("no probes", err)
	}
	return lines
}

// ask runs one question on the model. Where the model predicts no failure it is silent, since no finding follows.
func ask(t *testing.T, p probe, q question) answer {
	t.Helper()
	r := torchtest.Run(t, "\n"+p.Program+"\n"+q.Body+"\n")
	fails := guard.False
	for e := range event.Of[event.GraphFreed](&r.Log) {
		fails = r.Guards.Or(fails, e.Guard)
	}
	for e := range event.Of[event.SavedChanged](&r.Log) {
		fails = r.Guards.Or(fails, e.Guard)
	}
	for e := range event.Of[event.LeafWritten](&r.Log) {
		fails = r.Guards.Or(fails, e.Guard)
	}
	if r.When(r.Guards.Proven(fails)) != "never" {
		return yes
	}
	if q.Kind != "requires" && q.Kind != "flows" {
		return map[bool]answer{true: silent, false: no}[q.Answer]
	}
	return map[string]answer{"always": yes, "never": no, "sometimes": silent}[r.When(r.Truth("answer"))]
}

func TestModelAgreesWithPyTorch(t *testing.T) {
	var probes, questions, wrong, missed int
	for _, l := range realAnswers(t) {
		unused := slices.Clone(l.Misses)
		for _, p := range l.Probes {
			var faults []string
			var isWrong, isMissed bool
			for _, q := range p.Questions {
				got := ask(t, p, q)
				if got == map[bool]answer{true: yes, false: no}[q.Answer] {
					continue
				}
				isWrong, isMissed = isWrong || got != silent, isMissed || got == silent
				if got == silent && slices.Contains(l.Misses, q.Kind) {
					unused = slices.DeleteFunc(unused, func(kind string) bool { return kind == q.Kind })
				} else {
					faults = append(faults, fmt.Sprintf("%s says %s", q.Label, got))
				}
			}
			if len(faults) > 0 {
				t.Errorf("%s: %s: unlike PyTorch, %s", l.Place, p.Text, strings.Join(faults, "; "))
			}
			probes, questions = probes+1, questions+len(p.Questions)
			if isWrong {
				wrong++
			} else if isMissed {
				missed++
			}
		}
		if len(unused) > 0 {
			t.Errorf("%s: the model no longer misses %v", l.Place, unused)
		}
	}
	t.Logf("%d probes, %d questions; the model is wrong about %d probes, and misses something of %d more", probes, questions, wrong, missed)
}

func TestSignaturesAgreeWithPyTorch(t *testing.T) { python(t, "signatures.py") }
