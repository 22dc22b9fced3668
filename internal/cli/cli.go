// Package cli is gradvet's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/report"
)

// Version is gradvet's release. The wheel's build reads it from this line.
const Version = "0.1.0"

// The exit statuses.
const (
	statusClean    = 0
	statusFindings = 1
	statusTrouble  = 2
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	checker        *check.Checker
	// dir is the working folder.
	dir   string
	color colorChoice
	// status is the exit status if the command returns no error.
	status int
}

// Main runs a command line, given without the program's name, and returns the exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return (&app{stdin: stdin, stdout: stdout, stderr: stderr, checker: check.New()}).run(ctx, args)
}

func (a *app) run(ctx context.Context, args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			a.reportFailures([]error{fmt.Errorf("%v\n%s", cause, debug.Stack())})
			status = statusTrouble
		}
	}()
	var err error
	if a.dir, err = os.Getwd(); err != nil {
		a.complain(fmt.Errorf("cannot find the working folder: %w", err))
		return statusTrouble
	}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return a.status
	}
	a.complain(err)
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		a.say("Run `%s --help` for usage.", command.CommandPath())
	}
	return statusTrouble
}

// usageError is a fault in the command line.
type usageError struct{ error }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "gradvet",
		Short:         "Find where a PyTorch training job will crash, without running it",
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE:          a.noCommand,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("gradvet {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.Flags().BoolP("version", "V", false, "print the version")
	root.PersistentFlags().Var(&a.color, "color", "use colour: auto, always or never")
	completeWith(root, "color", colorChoices)
	root.AddCommand(a.checkCommand(), a.stepsCommand(), a.explainCommand(), a.serverCommand(), a.ruleCommand(), a.versionCommand())
	return root
}

func (a *app) noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		a.status = statusTrouble
		root.SetOut(a.stderr)
		return root.Help()
	}
	if _, err := os.Stat(args[0]); err == nil {
		return usageError{fmt.Errorf("unknown command `%s`; did you mean `gradvet check %[1]s`?", args[0])}
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	return checkChoice("command", args[0], names)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(a.stdout, "gradvet", Version)
			return err
		},
	}
}

func (a *app) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.dir, path)
}

// say writes a line to standard error. If that fails there is nowhere left to tell.
func (a *app) say(format string, args ...any) { _, _ = fmt.Fprintf(a.stderr, format+"\n", args...) }

func (a *app) complain(err error) { a.announce(report.Red, "error:", err.Error()) }

func (a *app) warn(format string, args ...any) {
	a.announce(report.Yellow, "warning:", fmt.Sprintf(format, args...))
}

// announce shortens the absolute paths in a message to those that findings have.
func (a *app) announce(style report.Style, label, message string) {
	if a.dir != filepath.Dir(a.dir) && a.dir != "" {
		message = strings.ReplaceAll(" "+message, " "+a.dir+string(filepath.Separator), " ")[1:]
	}
	a.say("%s %s", a.palette(a.stderr).Paint(style, label), report.Printable(message))
}
