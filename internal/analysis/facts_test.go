package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/torch/torchtest"
)

func TestMayCall(t *testing.T) {
	at := func(clock int) event.Moment { return event.Moment{Clock: clock} }
	for name, c := range map[string]struct {
		call event.Unfollowed
		want bool
	}{
		"that method":               {event.Unfollowed{Moment: at(15), Method: "step"}, true},
		"another method":            {event.Unfollowed{Moment: at(15), Method: "train"}, false},
		"code that may do anything": {event.Unfollowed{Moment: at(15)}, true},
		"too early":                 {event.Unfollowed{Moment: at(5)}, false},
		"an earlier hook":           {event.Unfollowed{Moment: at(5), Lasting: true}, true},
		"a later hook":              {event.Unfollowed{Moment: at(25), Lasting: true}, false},
	} {
		log := &event.Log{}
		log.Add(&c.call)
		within(analysis.Root{}, log, guard.NewTable(), func(pass *analysis.Pass) {
			if got := pass.MayCall("step", at(10), at(20)); got != c.want {
				t.Errorf("%s: got %v", name, got)
			}
		})
	}
}

func TestRegardless(t *testing.T) {
	g := guard.NewTable()
	scope, other := g.New(guard.Atom{Kind: guard.Opaque}), g.New(guard.Atom{Kind: guard.Opaque})
	setting := g.New(guard.Atom{Kind: guard.Change})
	within(analysis.Root{}, &event.Log{}, g, func(pass *analysis.Pass) {
		if pass.Regardless(g.And(scope, other), scope) != guard.False {
			t.Error("a fault that needs another unknown test is kept")
		}
		if fault := g.And(scope, setting); pass.Regardless(fault, scope) != fault {
			t.Error("a fault that needs only a setting is not kept")
		}
	})
}

func TestLeavesWithOnePastShareAHistory(t *testing.T) {
	r := torchtest.Run(t, `
used, idle = nn.Linear(2, 2), nn.Linear(2, 2, bias=False)
optimizer = torch.optim.SGD([*used.parameters(), *idle.parameters()], 0.1)
used(torch.ones(2)).sum().backward()
optimizer.step()
used.zero_grad()
`)
	var got []string
	within(analysis.Root{}, &r.Log, r.Guards, func(pass *analysis.Pass) {
		for _, history := range pass.Histories() {
			var lines []int
			for _, touch := range history.Touches {
				lines = append(lines, torchtest.Line(touch.Site))
			}
			got = append(got, fmt.Sprint(len(history.Leaves), lines))
		}
	})
	if want := []string{"2 [3 4 5]", "1 [4]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSplitsAreTheCollectivesThatNoRankMatches(t *testing.T) {
	for others, want := range map[string][]int{"pass": {4}, "dist.barrier()": nil} {
		r := torchtest.Run(t, `
import torch.distributed as dist
dist.init_process_group("nccl")
if dist.get_rank() == 0:
    dist.barrier()
else:
    `+others+"\n")
		var got []int
		within(analysis.Root{IsScript: true}, &r.Log, r.Guards, func(pass *analysis.Pass) {
			for _, atom := range pass.RankAtoms() {
				for _, split := range pass.Splits(atom) {
					got = append(got, torchtest.Line(split.Collective.Site))
				}
			}
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", others, got, want)
		}
	}
}
