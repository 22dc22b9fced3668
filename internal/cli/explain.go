package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/explain"
	"gradvet/internal/report"
	"gradvet/internal/source"
)

var explainFormats = []string{"full", "concise", "json"}

func (a *app) explainCommand() *cobra.Command {
	var project projectFlags
	var format string
	command := &cobra.Command{
		Use:   "explain LOG [PATH]",
		Short: "Find the cause of a crash from its log",
		Long: "Read a crash log (- for standard input) and show its causes in the project at PATH\n" +
			"(default: the working folder), best first.\n\n" +
			"Exit status: 0, no cause was found; 1, a cause; 2, bad usage or an error.",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 {
				return usageError{errors.New("name a log, or - for standard input, and at most one path")}
			}
			if err := checkChoice("output format", format, explainFormats); err != nil {
				return err
			}
			request, err := a.request(&project, append(args, ".")[1:2])
			if err != nil {
				return err
			}
			return profiled(func() error { return a.explain(command.Context(), args[0], request, format) })
		},
	}
	command.Flags().SortFlags = false
	command.Flags().StringVar(&format, "output-format", explainFormats[0], "the `FORMAT` of causes: "+strings.Join(explainFormats, ", "))
	project.registerSettings(command)
	completeWith(command, "output-format", explainFormats)
	return command
}

func (a *app) explain(ctx context.Context, logName string, request check.Request, format string) error {
	log, err := a.readLog(logName)
	if err != nil {
		return err
	}
	tuneForOneShot()
	answer, err := a.findCauses(ctx, request, log)
	if err != nil {
		return err
	}
	err = formatNamed(format).Write(a.stdout, &report.Report{
		Result: answer.Result, Dir: a.dir, Palette: a.palette(a.stdout), Explanation: answer.Explanation,
	})
	if format == "concise" {
		for paragraph := range strings.SplitSeq(answer.Explanation, "\n") {
			a.say("%s", report.Printable(paragraph))
		}
	}
	a.warnOfSkipped(answer.Skipped)
	if len(answer.Findings) > 0 {
		a.status = statusFindings
	}
	a.reportFailures(answer.Failures)
	return err
}

func (a *app) findCauses(ctx context.Context, request check.Request, log *explain.Log) (explain.Answer, error) {
	if takesEscapes(a.stderr) {
		progress := startProgress(a.stderr, progressDelay)
		defer progress.finish()
		request.Progress = progress.update
	}
	return explain.Explain(ctx, a.checker, source.NewSnapshot(), request, log)
}

func (a *app) readLog(name string) (*explain.Log, error) {
	input := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the log: %w", err)
		}
		defer func() { _ = file.Close() }()
		input = file
	} else if isTerminal(input) {
		a.say("Paste the log, then end the input (Ctrl-D; on Windows, Ctrl-Z and Enter).")
	}
	log, err := explain.Read(input)
	if err != nil {
		return nil, fmt.Errorf("cannot read the log: %w", err)
	}
	return log, nil
}
