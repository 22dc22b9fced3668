// Package fix applies the fixes of findings.
package fix

import (
	"context"
	"maps"
	"slices"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// maxRevealed bounds the fixes of findings that other fixes reveal.
const maxRevealed = 20

// Fixer works out fixes in memory.
type Fixer struct {
	// Check lints a snapshot. It may leave the trials of fixes unsettled.
	Check func(*source.Snapshot) (*check.Result, error)
	// Load gives the stored bytes of a checked file.
	Load func(abs string) ([]byte, error)
	// Unsafe allows fixes that can change gradients.
	Unsafe bool
}

// Change is the stored content of a file before and after its fixes.
type Change struct {
	Abs           string
	Before, After []byte
}

// Outcome says what fixing would do. Nothing is written yet.
type Outcome struct {
	// Changes are sorted by path.
	Changes []Change
	Fixed   int
	// Withheld counts the fixes that were tried and did not help.
	Withheld int
	// Remaining is the result once the changes are made.
	Remaining *check.Result
	// Refused says, by absolute path, why a file was left alone.
	Refused map[string]error
}

// state is the project after some rounds.
type state struct {
	snapshot *source.Snapshot
	result   *check.Result
	changes  map[string]Change
}

// Run fixes and checks in turn until nothing more can be fixed. It keeps only the fixes
// that remove their finding and leave the code readable, so a second run changes nothing.
func (f Fixer) Run(ctx context.Context, snapshot *source.Snapshot, result *check.Result) (Outcome, error) {
	outcome := Outcome{Refused: map[string]error{}}
	now := state{snapshot, result, map[string]Change{}}
	// failed holds the fingerprints of findings whose fix did not help.
	failed := map[string]bool{}
	// unfixable holds those whose trial gave nothing. They wait until all else is done.
	unfixable := map[string]bool{}
	for rounds := 0; rounds < len(result.Findings)+maxRevealed; {
		candidates, err := f.candidates(ctx, now.result, failed, unfixable, outcome.Refused)
		if err == nil && len(candidates) == 0 {
			if err = now.result.SettleFixes(ctx); err == nil {
				candidates, err = f.candidates(ctx, now.result, failed, nil, outcome.Refused)
			}
		}
		if err != nil {
			return Outcome{}, err
		}
		choices, edits := Merge(candidates)
		if len(choices) == 0 {
			break
		}
		next, ok := f.apply(now, edits, outcome.Refused)
		if !ok {
			continue
		}
		if next.result, err = f.Check(next.snapshot); err != nil {
			return Outcome{}, err
		}
		failures := len(failed)
		for _, choice := range choices {
			if persists(choice, edits, next.result) || damages(choice, now.result, next.result) {
				failed[choice.Finding.Fingerprint] = true
			}
		}
		if len(failed) == failures {
			now = next
			outcome.Fixed += len(choices)
			rounds++
		}
	}
	outcome.Remaining, outcome.Withheld = now.result, len(failed)
	for _, abs := range slices.Sorted(maps.Keys(now.changes)) {
		outcome.Changes = append(outcome.Changes, now.changes[abs])
	}
	return outcome, now.result.SettleFixes(ctx)
}

// candidates picks the fixes of one round. At most one is unsafe: two that each leave a parameter
// a path to the loss may together leave it none, so the next is tried only on top of it.
func (f Fixer) candidates(ctx context.Context, result *check.Result, failed, unfixable map[string]bool, refused map[string]error) ([]Choice, error) {
	var choices []Choice
	unsafe := f.Unsafe
	for i := range result.Findings {
		found := &result.Findings[i]
		if failed[found.Fingerprint] || unfixable[found.Fingerprint] || found.Trial != nil && !unsafe && !found.Trial.ProposesSafe() {
			continue
		}
		if err := found.SettleFixes(ctx); err != nil {
			return nil, err
		}
		fix, ok := Best(result, *found, unsafe)
		if unfixable != nil && len(found.Fixes) == 0 {
			unfixable[found.Fingerprint] = true
		}
		if ok && !slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return refused[edit.At.File.Abs] != nil }) {
			choices, unsafe = append(choices, Choice{*found, fix}), unsafe && fix.Safe
		}
	}
	return choices, nil
}

// apply makes all the edits, or none if it has to add a file to refused.
func (f Fixer) apply(now state, edits []finding.Edit, refused map[string]error) (state, bool) {
	replacements := map[*source.File][]source.Replacement{}
	for _, edit := range edits {
		replacements[edit.At.File] = append(replacements[edit.At.File], source.Replacement{Start: edit.At.Start, End: edit.At.End, Text: edit.Text})
	}
	next, ok := state{snapshot: now.snapshot, changes: maps.Clone(now.changes)}, true
	for file := range replacements {
		change, loaded := next.changes[file.Abs]
		var err error
		if !loaded {
			change.Abs = file.Abs
			change.Before, err = f.Load(file.Abs)
			change.After = change.Before
		}
		if err == nil {
			change.After, err = source.Rewrite(file, change.After, replacements[file])
		}
		if err != nil {
			refused[file.Abs], ok = source.Reason(err), false
			continue
		}
		next.changes[file.Abs] = change
		next.snapshot = next.snapshot.WithBytes(file.Abs, change.After)
	}
	return next, ok
}

// persists reports whether a finding asks for the same fix in the same place again.
func persists(choice Choice, edits []finding.Edit, after *check.Result) bool {
	edited := moved(choice.Fix.Edits[0].At, edits)
	repeats := func(fix finding.Fix) bool {
		return fix.Title == choice.Fix.Title && slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return touch(edit.At, edited) })
	}
	return slices.ContainsFunc(after.Findings, func(found check.Finding) bool {
		return found.Rule == choice.Finding.Rule && slices.ContainsFunc(found.Fixes, repeats)
	})
}

// damages reports whether more is skipped than before in a file that a fix edits.
func damages(choice Choice, before, after *check.Result) bool {
	skippedIn := func(result *check.Result, abs string) (count int) {
		for _, skipped := range result.Skipped {
			if skipped.Abs == abs {
				count++
			}
		}
		return count
	}
	return slices.ContainsFunc(choice.Fix.Edits, func(edit finding.Edit) bool {
		return skippedIn(after, edit.At.File.Abs) > skippedIn(before, edit.At.File.Abs)
	})
}
