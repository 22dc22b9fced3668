package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gradvet/internal/baseline"
	"gradvet/internal/check"
	"gradvet/internal/fix"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

func (c *checkRun) load(abs string) ([]byte, error) {
	if c.stdinName != "" {
		return c.input, nil
	}
	return os.ReadFile(abs)
}

// applyFixes writes the changes, and gives the findings that are left.
func (c *checkRun) applyFixes(ctx context.Context, fixes *fix.Outcome) (*check.Result, error) {
	if c.stdinName != "" {
		fixed := c.input
		if len(fixes.Changes) > 0 {
			fixed = fixes.Changes[0].After
		}
		_, err := c.stdout.Write(fixed)
		return fixes.Remaining, err
	}
	refusals := len(fixes.Refused)
	for _, change := range fixes.Changes {
		if err := change.Write(); err != nil {
			fixes.Refused[change.Abs] = err
		}
	}
	if len(fixes.Refused) == refusals {
		return fixes.Remaining, nil
	}
	result, err := c.checker.Check(ctx, c.snapshot.Refreshed(), c.request)
	if err == nil {
		fixes.Fixed = max(0, fixes.Fixed+len(fixes.Remaining.Findings)-len(result.Findings))
	}
	return result, err
}

func (c *checkRun) reportRefusals(refused map[string]error) {
	for _, abs := range slices.Sorted(maps.Keys(refused)) {
		c.complain(fmt.Errorf("did not fix %s: %w", abs, refused[abs]))
		c.status = statusTrouble
	}
}

func (c *checkRun) printPatch(changes []fix.Change) error {
	var patch strings.Builder
	for _, change := range changes {
		patch.WriteString(report.Patch(source.Relative(c.dir, change.Abs), change.Before, change.After))
	}
	if c.outputFile != "" {
		return c.writeFile(c.outputFile, []byte(patch.String()))
	}
	text := patch.String()
	if palette := c.palette(c.stdout); bool(palette) || isTerminal(c.stdout) {
		text = palette.ShowPatch(text)
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

func (c *checkRun) writeFile(path string, content []byte) error {
	abs := c.abs(path)
	if source.IsCode(abs) {
		return usageError{fmt.Errorf("will not write a report over the source file %s", abs)}
	}
	err := os.MkdirAll(filepath.Dir(abs), 0o777)
	if info, statErr := os.Stat(abs); err == nil && statErr == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(abs, content, 0o666) // A device or a pipe cannot be replaced.
	} else if err == nil {
		err = fix.WriteFile(abs, content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", abs, source.Reason(err))
	}
	return nil
}

// saveBaseline keeps the old entries of the files that still exist and were not checked this time.
func (c *checkRun) saveBaseline(result *check.Result) error {
	entries := map[string]baseline.Entry{}
	if old, err := c.snapshot.Read(c.abs(c.writeBaseline)); err == nil && strings.TrimSpace(old.Text) != "" {
		if !strings.Contains(old.Text, baseline.Marker) {
			return fmt.Errorf("will not write over %s, which is not a gradvet baseline", old.Abs)
		}
		previous, _ := baseline.Parse(old.Text) // One that a merge has damaged is simply replaced.
		for _, entry := range previous {
			if c.wasLeftOut(result, entry.Path) {
				entries[entry.Fingerprint] = entry
			}
		}
	}
	for _, found := range result.Findings {
		entries[found.Fingerprint] = baseline.Entry{Path: found.StablePath, Rule: found.Rule, Fingerprint: found.Fingerprint, Message: found.Message}
	}
	content, err := baseline.Format(slices.Collect(maps.Values(entries)))
	if err != nil {
		return err
	}
	return c.writeFile(c.writeBaseline, content)
}

func (c *checkRun) wasLeftOut(result *check.Result, stablePath string) bool {
	return slices.ContainsFunc(result.Repositories, func(repository string) bool {
		abs := filepath.Join(repository, filepath.FromSlash(stablePath))
		return result.Checked[abs] == "" && c.snapshot.Exists(abs)
	})
}
