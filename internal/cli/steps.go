package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

var stepsFormats = []string{"full", "json"}

func (a *app) stepsCommand() *cobra.Command {
	var project projectFlags
	var format string
	var jobs []string
	command := &cobra.Command{
		Use:   "steps [PATH...]",
		Short: "Show what each training step trains",
		Long: "Show each training step in files and folders (default: the working folder): its script and launch,\n" +
			"its wrappers and optimizers, and what it does to each module. Nothing is run.\n\n" +
			"Exit status: 0, or 2 for bad usage or an error.",
		RunE: func(command *cobra.Command, paths []string) error {
			if err := checkChoice("output format", format, stepsFormats); err != nil {
				return err
			}
			if len(paths) == 0 && len(jobs) == 0 {
				paths = []string{"."}
			}
			request, err := a.request(&project, paths)
			if err != nil {
				return err
			}
			request.Jobs, request.Dir, request.DeferFixes, request.NoBaseline = jobs, a.dir, true, true
			tuneForOneShot()
			return profiled(func() error { return a.showSteps(command.Context(), request, format) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&jobs, "launch", nil, "show only this job, with exactly its settings: a shell `COMMAND`, or a job script")
	flags.StringVar(&format, "output-format", stepsFormats[0], "the `FORMAT` of the steps: "+strings.Join(stepsFormats, ", "))
	project.registerSettings(command)
	completeWith(command, "output-format", stepsFormats)
	return command
}

func (a *app) showSteps(ctx context.Context, request check.Request, format string) error {
	result, err := a.checker.Check(ctx, source.NewSnapshot(), request)
	if err != nil {
		return err
	}
	steps := make([]report.TrainingStep, len(result.Steps))
	for i, step := range result.Steps {
		steps[i].Step = step
		if steps[i].Training, err = step.Training(ctx); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			result.Failures = append(result.Failures, err)
		}
	}
	write, shown := report.WriteSteps, &report.Report{Result: result, Dir: a.dir, Palette: a.palette(a.stdout)}
	if format == "json" {
		write = report.WriteStepsJSON
	}
	if err := write(a.stdout, shown, steps); err != nil {
		return err
	}
	a.warnOfSkipped(result.Skipped)
	a.reportFailures(result.Failures)
	a.say("%s.", shown.CoverageSummary())
	return nil
}
