package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	err := uninterrupted(func() error {
		for _, change := range fixes.Changes {
			if err := change.Write(); err != nil {
				fixes.Refused[change.Abs] = err
			}
		}
		return nil
	})
	if err != nil || len(fixes.Refused) == refusals {
		return fixes.Remaining, err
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

// checkOutputFile refuses to put a report in the place of what cannot be an earlier one.
func (c *checkRun) checkOutputFile() error {
	abs := c.abs(c.outputFile)
	if isOrLinksToCode(abs) {
		return usageError{fmt.Errorf("will not write a report over the source file %s", abs)}
	}
	text, err := c.textToReplace(abs)
	if err == nil && baseline.Recognises(text) {
		err = errors.New("it is a baseline")
	}
	// A file that may be written but not read is the user's choice.
	if err != nil && !source.IsUnreadable(err) {
		return fmt.Errorf("will not write a report over %s: %w", abs, err)
	}
	return nil
}

func isOrLinksToCode(abs string) bool {
	target, _ := fix.LinkTarget(abs)
	return source.IsCode(abs) || source.IsCode(target)
}

// textToReplace reads what a write would destroy: nothing, for a file that does not exist or for a stream.
func (c *checkRun) textToReplace(abs string) (string, error) {
	if info, err := os.Stat(abs); errors.Is(err, fs.ErrNotExist) || err == nil && isStream(info) || c.ownStream(abs) != nil {
		return "", nil
	}
	file, err := source.NewSnapshot().ReadLarge(abs)
	if err != nil {
		return "", err
	}
	return file.Written(), nil
}

func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

// ownStream finds the standard stream that a path such as /dev/stdout leads to. That may be a log, which must not be replaced.
func (c *checkRun) ownStream(abs string) io.Writer {
	named, err := os.Stat(abs)
	for _, stream := range []io.Writer{c.stdout, c.stderr} {
		if file, isFile := stream.(*os.File); isFile && err == nil {
			if open, err := file.Stat(); err == nil && os.SameFile(named, open) {
				return file
			}
		}
	}
	return nil
}

func (c *checkRun) writeFile(path string, content []byte) error {
	abs := c.abs(path)
	if stream := c.ownStream(abs); stream != nil {
		_, err := stream.Write(content)
		return err
	}
	err := os.MkdirAll(filepath.Dir(abs), 0o777)
	if info, statErr := os.Stat(abs); err == nil && statErr == nil && isStream(info) {
		err = os.WriteFile(abs, content, 0o666) // A device or a pipe cannot be replaced.
	} else if err == nil {
		err = uninterrupted(func() error { return fix.WriteFile(abs, content) })
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", abs, source.Reason(err))
	}
	return nil
}
