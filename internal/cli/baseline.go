package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"gradvet/internal/baseline"
	"gradvet/internal/check"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

// oldEntries reads the file that --write-baseline would replace, and fails unless that is empty or a baseline.
func (c *checkRun) oldEntries() ([]baseline.Entry, error) {
	abs := c.abs(c.writeBaseline)
	text, err := c.textToReplace(abs)
	if isOrLinksToCode(abs) {
		err = baseline.ErrNotBaseline
	}
	var entries []baseline.Entry
	if err == nil {
		entries, err = baseline.Salvage(text)
	} else if !source.IsUnreadable(err) {
		err = baseline.ErrNotBaseline
	}
	if err != nil {
		return nil, fmt.Errorf("will not write over %s: %w", abs, err)
	}
	return entries, nil
}

// saveBaseline keeps the old entries that this run says nothing about.
func (c *checkRun) saveBaseline(result *check.Result) error {
	if len(result.Failures) > 0 {
		c.reportFailures(result.Failures)
		return errors.New("did not write the baseline, because the analysis is incomplete")
	}
	old, err := c.oldEntries()
	if err != nil {
		return err
	}
	entries := map[string]baseline.Entry{}
	for _, found := range result.Findings {
		entries[found.Fingerprint] = baseline.Entry{Path: found.StablePath, Rule: found.Rule, Fingerprint: found.Fingerprint, Message: found.Message}
	}
	keptFor := map[string]int{}
	for _, entry := range old {
		if _, isFound := entries[entry.Fingerprint]; isFound {
			continue
		}
		isHidden := slices.ContainsFunc(result.Speculative, func(found check.Finding) bool { return found.Fingerprint == entry.Fingerprint })
		if leftOut, skipped := c.wasLeftOut(result, entry); isHidden || leftOut {
			entries[entry.Fingerprint] = entry
			keptFor[skipped]++
		}
	}
	delete(keptFor, "")
	for _, skipped := range slices.Sorted(maps.Keys(keptFor)) {
		c.warn("kept %s in the baseline that skipped code may hide; mend or exclude %s to drop what has been fixed",
			report.Count(keptFor[skipped], "finding"), source.Relative(c.dir, skipped))
	}
	content, err := baseline.Format(slices.Collect(maps.Values(entries)))
	if err != nil {
		return err
	}
	return c.writeFile(c.writeBaseline, content)
}

// wasLeftOut reports whether an entry's file still exists, and was not fully checked for its rule.
// If the only cause is that something was skipped, it names that too.
func (c *checkRun) wasLeftOut(result *check.Result, entry baseline.Entry) (leftOut bool, skipped string) {
	existing := func(folders []string) (paths []string) {
		for _, folder := range folders {
			if abs := filepath.Join(folder, filepath.FromSlash(entry.Path)); c.snapshot.Exists(abs) {
				paths = append(paths, abs)
			}
		}
		return paths
	}
	paths := existing(result.Repositories)
	if len(paths) == 0 {
		// Outside a repository, paths start from the project, and an earlier run may have had a larger one.
		return len(existing([]string{c.dir, filepath.Dir(c.abs(c.writeBaseline))})) > 0, ""
	}
	rule := c.checker.Rule(entry.Rule)
	for _, abs := range paths {
		if rule == nil || !result.Ran(abs, rule) {
			return true, ""
		}
		skipped = cmp.Or(skipped, result.MayHideFindings(abs))
	}
	return skipped != "", skipped
}
