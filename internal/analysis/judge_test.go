package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
	"gradvet/internal/source"
)

var file = source.NewFile("main.py", "abcdefghijklmnopqrstuvwxyz\n")

// letter is the place of the nth letter.
func letter(n int) source.Span { return source.Span{File: file, Start: n, End: n + 1} }

// within runs a function as a rule.
func within(root analysis.Root, log *event.Log, guards *guard.Table, rule func(*analysis.Pass)) []analysis.Judged {
	judged, _ := analysis.Run(&analysis.Analyzer{Name: "rule", Run: rule}, root, log, guards)
	return judged
}

func TestClaims(t *testing.T) {
	g := guard.NewTable()
	test := func(n int) guard.Guard {
		holds := g.New(guard.Atom{Kind: guard.Opaque, At: letter(n)})
		g.NoteTest(letter(n), holds)
		return holds
	}
	a, b := test(0), test(1)
	fast, slow := g.New(guard.Atom{Kind: guard.Change, WhenTrue: "--fast"}), g.New(guard.Atom{Kind: guard.Change, WhenTrue: "--slow"})
	gpu := g.New(guard.Atom{Kind: guard.Environment, WhenTrue: "a GPU"})
	type root = analysis.Root
	type claim = analysis.Claim
	for name, c := range map[string]struct {
		root  root
		claim claim
		want  string
	}{
		"certain":                        {claim: claim{Guard: guard.True}, want: "error []"},
		"impossible":                     {claim: claim{Guard: g.And(a, g.Not(a))}},
		"on both arms of a test":         {claim: claim{Guard: g.Or(a, g.Not(a))}, want: "error []"},
		"silent":                         {claim: claim{Guard: guard.True, Silent: true}, want: "warning []"},
		"silent in a test file":          {root: root{IsTest: true}, claim: claim{Guard: guard.True, Silent: true}},
		"an assumption":                  {claim: claim{Guard: guard.True, Assumes: []string{"it trains"}}, want: "warning [it trains]"},
		"a made-up caller":               {root: root{Assumes: "it is called"}, claim: claim{Guard: guard.True}, want: "warning [it is called]"},
		"the environment":                {claim: claim{Guard: gpu}, want: "warning [a GPU]"},
		"one setting":                    {claim: claim{Guard: fast}, want: "warning [--fast]"},
		"two settings":                   {claim: claim{Guard: g.And(fast, slow)}},
		"a setting that the run dropped": {root: root{ShippedOnly: true}, claim: claim{Guard: fast}},
		"one guess":                      {claim: claim{Guard: a}, want: "warning [`a` is true]"},
		"two guesses":                    {claim: claim{Guard: g.And(a, b)}},
		"two guesses for a known crash":  {root: root{Crashed: true}, claim: claim{Guard: g.And(a, b)}, want: "warning [`a` is true `b` is true]"},
		"a guess and a setting":          {claim: claim{Guard: g.And(a, fast)}},
		"a guess and an assumption":      {claim: claim{Guard: a, Assumes: []string{"it trains"}}},
		"tests that lead to the code":    {claim: claim{Guard: g.And(a, b), Leads: []guard.Guard{g.And(a, b)}}, want: "warning [`a` is true `b` is true]"},
		"a test that must fail":          {claim: claim{Guard: g.Not(a)}, want: "warning [`a` is false]"},
		"a test that is not needed":      {claim: claim{Guard: g.Or(g.And(a, b), g.And(g.Not(a), g.Or(b, g.And(gpu, fast))))}, want: "warning [`b` is true]"},
	} {
		t.Run(name, func(t *testing.T) {
			holds, got := false, ""
			for _, judged := range within(c.root, &event.Log{}, g, func(pass *analysis.Pass) {
				holds = pass.Holds(c.claim)
				pass.Report(c.claim, finding.Finding{At: letter(25)})
			}) {
				got += fmt.Sprint(judged.Severity, " ", judged.Conditions)
			}
			if got != c.want || got != "" && !holds {
				t.Errorf("got %q (holds: %v), want %q", got, holds, c.want)
			}
		})
	}
}

func TestAGuessIsMoreDoubtfulThanASetting(t *testing.T) {
	g := guard.NewTable()
	claims := []guard.Guard{guard.True, g.New(guard.Atom{Kind: guard.Environment}), g.New(guard.Atom{Kind: guard.Change}), g.New(guard.Atom{Kind: guard.Opaque})}
	judged := within(analysis.Root{}, &event.Log{}, g, func(pass *analysis.Pass) {
		for i, claim := range claims {
			pass.Report(analysis.Claim{Guard: claim}, finding.Finding{At: letter(i)})
		}
	})
	if len(judged) != len(claims) {
		t.Fatalf("%d of %d claims hold", len(judged), len(claims))
	}
	for i := 1; i < len(judged); i++ {
		if judged[i].Doubt <= judged[i-1].Doubt {
			t.Errorf("claim %d has doubt %d, and the one before it %d", i, judged[i].Doubt, judged[i-1].Doubt)
		}
	}
}

func TestATraceNamesTheSettingAndNothingTwice(t *testing.T) {
	g := guard.NewTable()
	setting := g.New(guard.Atom{Kind: guard.Change, At: letter(0)})
	step := finding.Step{At: letter(1), Message: "frees it"}
	judged := within(analysis.Root{}, &event.Log{}, g, func(pass *analysis.Pass) {
		pass.Report(analysis.Claim{Guard: setting}, finding.Finding{At: letter(2), Trace: []finding.Step{step, analysis.Step(nil, "has no place"), step}})
	})
	if want := []finding.Step{{At: letter(0), Message: "the setting that it takes"}, step}; len(judged) != 1 || !slices.Equal(judged[0].Trace, want) {
		t.Errorf("got %+v", judged)
	}
}
