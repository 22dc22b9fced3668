package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/config"
	"gradvet/internal/finding"
	"gradvet/internal/fix"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

// checkRun is one `gradvet check`.
type checkRun struct {
	*app
	project                   projectFlags
	format, outputFile        string
	failOn, minCoverage       string
	baseline, writeBaseline   string
	stdinName                 string
	jobs                      []string
	fix, unsafeFixes, diff    bool
	coverage, quiet, exitZero bool
	speculative               bool

	request  check.Request
	snapshot *source.Snapshot
	// input is what standard input held, if stdinName is set.
	input []byte
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkRun{app: a}
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Lint files and folders",
		Long: "Lint files and folders (default: the working folder). A named file is analysed within its project;\n" +
			"only findings that touch the named paths are shown. With --launch, only that job is analysed; nothing is run.\n\n" +
			"Exit status: 0, no finding at or above --fail-on; 1, findings, or less than --min-coverage; 2, bad usage or an error.",
		RunE: func(command *cobra.Command, paths []string) error {
			if err := c.prepare(paths); err != nil {
				return err
			}
			if command.Flags().Changed("speculative") {
				c.request.Overrides.Speculative = &c.speculative
			}
			tuneForOneShot()
			return profiled(func() error { return c.execute(command.Context()) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&c.jobs, "launch", nil, "analyse only this job, with exactly its settings: a shell `COMMAND`, or a job script")
	flags.StringVar(&c.format, "output-format", cmp.Or(os.Getenv("GRADVET_OUTPUT_FORMAT"), report.Formats[0].Name),
		"the `FORMAT` of findings: "+strings.Join(formatNames(), ", "))
	flags.StringVarP(&c.outputFile, "output-file", "o", "", "write findings to `FILE`")
	flags.StringVar(&c.failOn, "fail-on", finding.Warning.String(), "exit with 1 from this `SEVERITY` up: warning or error")
	flags.BoolVarP(&c.exitZero, "exit-zero", "e", false, "exit with 0 whatever is found")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "print no progress and no summary")
	flags.BoolVar(&c.fix, "fix", false, "apply the safe fixes")
	flags.BoolVar(&c.unsafeFixes, "unsafe-fixes", false, "with --fix or --diff, also those that can change gradients")
	flags.BoolVar(&c.diff, "diff", false, "print the fixes as a patch, and change nothing")
	flags.StringVar(&c.baseline, "baseline", "", "hide the findings that `FILE` holds")
	flags.StringVar(&c.writeBaseline, "write-baseline", "", "accept the present findings into `FILE`")
	flags.StringVar(&c.stdinName, "stdin-filename", "", "lint standard input as the file `NAME`")
	flags.BoolVar(&c.speculative, "speculative", false, "also show the kinds of finding that are often false or harmless")
	flags.BoolVar(&c.coverage, "coverage", false, "list the training steps that were not followed, and what stood in the way")
	flags.StringVar(&c.minCoverage, "min-coverage", "", "exit with 1 unless this `PERCENT` of the training steps is followed")
	c.project.register(command, a.ruleNames())
	completeWith(command, "output-format", formatNames())
	completeWith(command, "fail-on", []string{finding.Warning.String(), finding.Error.String()})
	return command
}

// prepare checks the command line, and turns it into a request on a snapshot.
func (c *checkRun) prepare(paths []string) error {
	_, badSeverity := config.ParseSeverity(c.failOn)
	minCoverage, badCoverage := parsePercentage("--min-coverage", c.minCoverage)
	if slices.Equal(paths, []string{"-"}) {
		paths, c.stdinName = nil, cmp.Or(c.stdinName, "stdin.py")
	}
	err := firstUsageError(
		badSeverity,
		badCoverage,
		config.CheckName("output format", c.format, formatNames()),
		conflict(c.diff && c.writeBaseline != "", "--diff", "--write-baseline"),
		conflict(len(c.jobs) > 0 && c.writeBaseline != "", "--launch", "--write-baseline"),
		conflict(c.stdinName != "" && len(paths) > 0 && !slices.Equal(paths, []string{c.stdinName}), "--stdin-filename", "other paths"),
	)
	if err != nil {
		return err
	}
	if err := c.checkDestinations(); err != nil {
		return err
	}
	if len(paths) == 0 && (len(c.jobs) == 0 || c.stdinName != "") {
		paths = []string{cmp.Or(c.stdinName, ".")}
	}
	if c.request, err = c.app.request(&c.project, paths); err != nil {
		return err
	}
	if c.baseline != "" {
		c.request.Overrides.Baseline = c.abs(c.baseline)
	}
	c.request.Jobs, c.request.Dir, c.request.MinCoverage = c.jobs, c.dir, minCoverage
	// A job fails on a known fault as it does on a new one, so the configured baseline hides nothing from it.
	c.request.NoBaseline = c.writeBaseline != "" || len(c.jobs) > 0 && c.baseline == ""
	c.snapshot = source.NewSnapshot()
	if c.stdinName == "" {
		return nil
	}
	if c.input, err = io.ReadAll(io.LimitReader(c.stdin, source.MaxNotebookSize+1)); err != nil {
		return fmt.Errorf("cannot read standard input: %w", err)
	}
	if len(c.input) > source.MaxNotebookSize {
		return errors.New("standard input is larger than 100 MiB")
	}
	c.snapshot = c.snapshot.WithBytes(c.abs(c.stdinName), c.input)
	return nil
}

// checkDestinations fails before any work is done or any file is fixed.
func (c *checkRun) checkDestinations() (err error) {
	if c.writeBaseline != "" {
		_, err = c.oldEntries()
	} else if c.outputFile != "" {
		err = c.checkOutputFile()
	}
	return err
}

func (c *checkRun) execute(ctx context.Context) error {
	result, fixes, err := c.analyse(ctx)
	if err != nil {
		return err
	}
	switch {
	case c.diff:
		err = c.printPatch(fixes.Changes)
	case c.fix:
		result, err = c.applyFixes(ctx, &fixes)
	}
	if err != nil {
		return err
	}
	if c.writeBaseline != "" {
		err = c.saveBaseline(result)
	} else if !c.diff {
		err = c.printFindings(result)
	}
	if err != nil {
		return err
	}
	return c.conclude(result, fixes)
}

// analyse checks the snapshot and works out the fixes that were asked for.
func (c *checkRun) analyse(ctx context.Context) (*check.Result, fix.Outcome, error) {
	request := c.request
	if !c.quiet && takesEscapes(c.stderr) {
		progress := startProgress(c.stderr, progressDelay)
		defer progress.finish()
		request.Progress = progress.update
	}
	request.DeferFixes = true
	lint := func(snapshot *source.Snapshot) (*check.Result, error) { return c.checker.Check(ctx, snapshot, request) }
	result, err := lint(c.snapshot)
	if err == nil && !c.fix && !c.diff && c.writeBaseline == "" {
		err = formatNamed(c.format).SettleFixes(result, ctx)
	}
	if err != nil || !c.fix && !c.diff {
		return result, fix.Outcome{}, err
	}
	fixes, err := fix.Fixer{Check: lint, Load: c.load, Unsafe: c.unsafeFixes}.Run(ctx, c.snapshot, result)
	return result, fixes, err
}

func (c *checkRun) report(result *check.Result, stream io.Writer) *report.Report {
	return &report.Report{
		Result: result, Dir: c.dir, Checkout: c.checkout(), Rules: c.checker.Rules(),
		Version: Version, Palette: c.palette(stream), CountsBackwards: c.coverage,
	}
}

// checkout finds the folder that a CI service resolves paths from, for a job that works in a folder below it.
func (c *checkRun) checkout() string {
	for _, name := range []string{"GITHUB_WORKSPACE", "CI_PROJECT_DIR"} {
		if folder := os.Getenv(name); folder != "" {
			if _, inside := source.Within(c.abs(folder), c.dir); inside {
				return c.abs(folder)
			}
		}
	}
	return ""
}

func (c *checkRun) printFindings(result *check.Result) error {
	format := formatNamed(c.format)
	if c.outputFile != "" {
		var content bytes.Buffer
		if err := format.Write(&content, c.report(result, &content)); err != nil {
			return err
		}
		return c.writeFile(c.outputFile, content.Bytes())
	}
	stream := c.stdout
	if c.fix && c.stdinName != "" {
		stream = c.stderr // Standard output has the fixed source.
	}
	return format.Write(stream, c.report(result, stream))
}

// conclude tells what was skipped, covered and found, and sets the exit status.
func (c *checkRun) conclude(result *check.Result, fixes fix.Outcome) error {
	c.warnOfSkipped(result.Skipped)
	covered := c.report(result, c.stderr)
	listsGaps := c.coverage && c.format != "json"
	if listsGaps {
		if err := report.WriteCoverage(c.stderr, covered); err != nil {
			return err
		}
	}
	for _, shortfall := range result.Shortfalls {
		c.warn("%s", covered.DescribeShortfall(shortfall))
	}
	failOn, _ := config.ParseSeverity(c.failOn)
	failing := slices.ContainsFunc(result.Findings, func(found check.Finding) bool { return found.Severity >= failOn })
	if (failing || len(result.Shortfalls) > 0) && !c.exitZero && c.writeBaseline == "" {
		c.status = statusFindings
	}
	c.reportRefusals(fixes.Refused)
	c.reportFailures(result.Failures)
	switch {
	case len(result.Checked) == 0:
		c.warn("no Python files or notebooks to check")
	case !c.quiet:
		c.say("%s %s", c.summary(result, fixes), c.coverageSummary(covered))
	case listsGaps:
		c.say("%s", c.coverageSummary(covered))
	}
	return nil
}

func (a *app) warnOfSkipped(all []check.Skipped) {
	for _, skipped := range all {
		a.warn("skipped %s: %s", source.Relative(a.dir, skipped.Abs), skipped.Reason)
	}
}

// reportFailures gives one line in all, unless the user has asked for stacks: one bug often stops many runs.
func (a *app) reportFailures(failures []error) {
	for _, failure := range failures {
		a.status = statusTrouble
		headline, stack := check.DescribeFailure(failure.Error())
		if stack == "" && len(failures) > 1 {
			a.complain(fmt.Errorf("%d runs broke off; the first with an %s", len(failures), headline))
			return
		}
		a.complain(errors.New(headline))
		for line := range strings.Lines(stack) {
			a.say("    %s", report.Printable(strings.TrimRight(line, "\n")))
		}
	}
}
