// Package explain finds the cause of a logged crash in a project's source.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gradvet/internal/check"
	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Answer holds the causes of a crash as Findings, best first.
type Answer struct {
	*check.Result
	// Explanation says what the error means and, with no cause, what to try next. Each paragraph is one line.
	Explanation string
}

// Explain fails where Check would.
func Explain(ctx context.Context, checker *check.Checker, snapshot *source.Snapshot, request check.Request, log *Log) (Answer, error) {
	files, err := checker.Files(snapshot, request)
	if err != nil {
		return Answer{}, err
	}
	if len(log.crashes) == 0 {
		return Answer{&check.Result{}, log.unrecognised(innermost(log.frames, place(log.frames, files, snapshot.Read)))}, nil
	}
	var judges []judge
	for _, c := range log.crashes {
		judges = append(judges, judge{c, place(c.frames, files, snapshot.Read)})
	}

	stated := request
	stated.Overrides.TorchVersion = cmp.Or(request.Overrides.TorchVersion, log.torchVersion)
	facts := engine.Crash{Commands: log.commands, Launched: log.launched, Gloo: log.gloo}
	result, err := checker.Suspects(ctx, snapshot, stated, facts)
	if err != nil {
		return Answer{}, err
	}
	best, causes := rank(judges, result.Findings)
	if len(causes) == 0 || len(best.placed) > 0 && !best.confirms(causes[0].Finding) {
		// The job did crash, so it may not have run as the project says that it does.
		facts.Overrules = true
		wider, err := checker.Suspects(ctx, snapshot, request, facts)
		if err != nil {
			return Answer{}, err
		}
		best, causes = rank(judges, append(result.Findings, wider.Findings...))
	}
	result.Findings = causes
	return Answer{result, best.explanation(causes)}, nil
}

// rank returns the first crash that has causes, with those; or else the first crash.
func rank(judges []judge, suspects []check.Finding) (judge, []check.Finding) {
	for _, j := range judges {
		if causes := j.causes(suspects); len(causes) > 0 {
			return j, causes
		}
	}
	return judges[0], nil
}

// causes keeps, of the ways to reach each cause, the one that fits best.
func (j judge) causes(suspects []check.Finding) (causes []check.Finding) {
	type cause struct {
		rule string
		at   source.Span
	}
	type weighed struct{ index, weight int }
	best := map[cause]weighed{}
	for i, found := range suspects {
		key := cause{found.Rule, found.At}
		weight, possible := j.weigh(found.Finding)
		if known, seen := best[key]; possible && (!seen || weight > known.weight) {
			best[key] = weighed{i, weight}
		}
	}
	for _, w := range slices.SortedFunc(maps.Values(best), func(a, b weighed) int { return cmp.Or(b.weight-a.weight, a.index-b.index) }) {
		causes = append(causes, suspects[w.index])
	}
	return causes
}

func (j judge) explanation(causes []check.Finding) string {
	parts := []string{fmt.Sprintf("The log says: %s. %s", j.kind.title, j.kind.meaning)}
	switch {
	case len(causes) == 0:
		parts = append(parts, strings.TrimSpace("No cause was found in the source. "+innermost(j.frames, j.placed)), "Next step: "+j.kind.nextStep)
	case len(j.placed) == 0:
		parts = append(parts, "No frame of the log lies in this project, so only the error's message speaks for a cause.")
	}
	return strings.Join(parts, "\n")
}

// unrecognised takes the sentence that names the innermost frame, which may be empty.
func (l *Log) unrecognised(where string) string {
	text := "The log holds no error that gradvet knows"
	if l.unknown != "" {
		text += "; its last exception is `" + l.unknown + "`"
	}
	text += ". It explains errors of devices, dtypes, shapes, autograd, optimizers, memory, DistributedDataParallel, GradScaler and collectives."
	switch {
	case where != "":
		text += "\n" + where
	case l.unknown == "":
		text += " Include the line that names the error, and the traceback above it."
	}
	return text
}
