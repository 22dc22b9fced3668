//go:build pytorch

package differential_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/settings"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/torchtest"
)

var recordedFacts = flag.String("facts", "", "a file with the output of probe/facts.py, to use instead of running it")

// observed is one line of code that sets `r`, with what PyTorch makes of it.
type observed struct {
	Code, Error, DType string
	Shape              []int64
	Contiguous         bool
}

func realFacts(t *testing.T) (calls []observed) {
	t.Helper()
	var text []byte
	var err error
	if *recordedFacts == "" {
		text = python(t, "facts.py")
	} else if text, err = os.ReadFile(*recordedFacts); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &calls); err != nil || len(calls) == 0 {
		t.Fatal("no calls", err)
	}
	return calls
}

func fits(shape *meta.Shape, actual []int64) bool {
	skipped := len(actual) - len(shape.Sizes)
	if skipped < 0 || skipped > 0 && !shape.Open {
		return false
	}
	for i, size := range shape.Sizes {
		if length, constant := size.Length(); constant && length != actual[skipped+i] || size.IsKnown() && actual[skipped+i]%size.Factor != 0 {
			return false
		}
	}
	return true
}

// share counts how often the model knows something.
type share struct{ known, all int }

func (s *share) add(known bool) {
	if s.all++; known {
		s.known++
	}
}

type tally struct{ dtypes, shapes, refusals share }

// compare returns what the model has wrong about the call on a line.
func (counts *tally) compare(r *torchtest.Result, line int, call observed) (faults []string) {
	var refusal *event.Refused
	for e := range event.Of[event.Refused](&r.Log) {
		// The calls were run on a release that is not old.
		if torchtest.Line(e.Site) == line && r.Guards.Possible(r.Guards.Unless(e.When, r.Host.Below("torch", settings.Version{Major: 2, Minor: 11}))) {
			refusal = e
		}
	}
	if call.Error != "" {
		counts.refusals.add(refusal != nil)
		return nil
	} else if refusal != nil {
		return []string{"it " + refusal.Problem}
	}
	facts := r.Meta(fmt.Sprint("r", line))
	counts.dtypes.add(facts.DType.Only() != 0)
	counts.shapes.add(facts.Shape.Only() != nil)
	if dtype := facts.DType.Only(); dtype != 0 && dtype.String() != call.DType {
		faults = append(faults, fmt.Sprintf("%s for %s", dtype, call.DType))
	}
	if shape := facts.Shape.Only(); shape != nil && !fits(shape, call.Shape) {
		faults = append(faults, fmt.Sprintf("%s for %v", shape, call.Shape))
	}
	if said := r.When(r.Truth(fmt.Sprint("c", line))); said != "sometimes" && (said == "always") != call.Contiguous && !slices.Contains(call.Shape, 0) {
		faults = append(faults, said+" contiguous")
	}
	return faults
}

// An inferred fact must be unknown or right, and a refused call must raise.
func TestFactsAgreeWithPyTorch(t *testing.T) {
	const callsPerProgram = 20
	var counts tally
	for calls := range slices.Chunk(realFacts(t), callsPerProgram) {
		var program strings.Builder
		for i, call := range calls {
			fmt.Fprintf(&program, "\n%s; r%d = r; c%[2]d = r.is_contiguous()", call.Code, i+1)
		}
		r := torchtest.Run(t, "; F = nn.functional"+program.String()+"\n")
		for i, call := range calls {
			if faults := counts.compare(r, i+1, call); len(faults) > 0 {
				t.Errorf("%s: the model says %s", call.Code, strings.Join(faults, "; "))
			}
		}
	}
	// Knowing nothing would pass the comparison.
	for _, floor := range []struct {
		name string
		share
		percent int
	}{{"dtypes", counts.dtypes, 80}, {"shapes", counts.shapes, 65}, {"refusals", counts.refusals, 35}} {
		if t.Logf("%s: the model knows %d of %d", floor.name, floor.known, floor.all); 100*floor.known < floor.percent*floor.all {
			t.Errorf("the model knows under %d%% of the %s", floor.percent, floor.name)
		}
	}
}
