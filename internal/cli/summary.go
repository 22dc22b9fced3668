package cli

import (
	"fmt"
	"strings"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/fix"
	"gradvet/internal/report"
)

// summary counts the findings, on the line that ends a run.
func (c *checkRun) summary(result *check.Result, fixes fix.Outcome) string {
	var errors, safe, unsafe, untried int
	for _, found := range result.Findings {
		if found.Severity == finding.Error {
			errors++
		}
		if found.Trial != nil {
			untried++
		} else if _, ok := fix.Best(result, found, false); ok {
			safe++
		} else if _, ok := fix.Best(result, found, true); ok {
			unsafe++
		}
	}
	parts := []string{tally(errors, len(result.Findings)-errors) + " in " + report.Count(len(result.Checked), "file")}
	add := func(number int, what string) {
		if number > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", number, what))
		}
	}
	add(result.Baselined, "in the baseline")
	add(len(result.Speculative), "shown only with --speculative")
	switch {
	case c.diff:
		add(fixes.Fixed, "would be fixed")
	case c.fix:
		add(fixes.Fixed, "fixed")
	}
	add(fixes.Withheld, "left as is, because the fix did not remove the finding")
	if c.writeBaseline != "" {
		return strings.Join(append(parts, "wrote "+report.Printable(c.writeBaseline)), "; ") + "."
	}
	if !c.fix && !c.diff {
		add(untried, "perhaps fixable, see --diff --unsafe-fixes")
		add(safe, "fixable with --fix")
	}
	if !c.unsafeFixes || !c.fix && !c.diff {
		add(unsafe, "fixable with --fix --unsafe-fixes")
	}
	return strings.Join(parts, "; ") + "."
}

func tally(errors, warnings int) string {
	switch {
	case errors == 0 && warnings == 0:
		return "No findings"
	case warnings == 0:
		return "Found " + report.Count(errors, "error")
	case errors == 0:
		return "Found " + report.Count(warnings, "warning")
	}
	return "Found " + report.Count(errors, "error") + " and " + report.Count(warnings, "warning")
}

func (c *checkRun) coverageSummary(covered *report.Report) string {
	if covered.HasGaps() && !c.coverage {
		return covered.CoverageSummary() + "; see --coverage."
	}
	return covered.CoverageSummary() + "."
}
