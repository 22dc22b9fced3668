package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/check"
	"gradvet/internal/config"
	"gradvet/internal/report"
)

// projectFlags say which rules run on what, under which configuration.
type projectFlags struct {
	selected, extendSelected, ignored []string
	excluded, extendExcluded          []string
	torchVersion, configFile          string
	isolated, forceExclude            bool
}

func (f *projectFlags) register(command *cobra.Command, rules []string) {
	flags := command.Flags()
	flags.StringArrayVar(&f.selected, "select", nil, "run only these `RULES`, comma-separated, or ALL")
	flags.StringArrayVar(&f.extendSelected, "extend-select", nil, "run these `RULES` too")
	flags.StringArrayVar(&f.ignored, "ignore", nil, "do not run these `RULES`")
	flags.StringArrayVar(&f.excluded, "exclude", nil, "report nothing in these `GLOBS`, in place of the configured ones")
	flags.StringArrayVar(&f.extendExcluded, "extend-exclude", nil, "report nothing in these `GLOBS` either")
	flags.BoolVar(&f.forceExclude, "force-exclude", false, "apply exclusions to named paths too")
	f.registerSettings(command)
	for _, name := range []string{"select", "extend-select", "ignore"} {
		completeWith(command, name, rules)
	}
}

func (f *projectFlags) registerSettings(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.torchVersion, "torch-version", "", "assume PyTorch `X.Y` (default: configured, pinned or installed)")
	flags.StringVar(&f.configFile, "config", "", "use the configuration in `FILE`")
	flags.BoolVar(&f.isolated, "isolated", false, "ignore configuration files and the active Python environment")
}

func completeWith(command *cobra.Command, flag string, choices []string) {
	if err := command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err) // The flag is misspelt in this package.
	}
}

// request checks the flags. Its errors are usage errors.
func (a *app) request(f *projectFlags, paths []string) (check.Request, error) {
	request := check.Request{Isolated: f.isolated, ForceExclude: f.forceExclude}
	for _, path := range paths {
		request.Paths = append(request.Paths, a.abs(path))
	}
	var faults []error
	rules := func(values []string) []string {
		names := splitList(values)
		for _, name := range names {
			faults = append(faults, config.CheckSelector(name, a.checker.Rules()))
		}
		return names
	}
	globs := func(values []string) (globs config.Globs) {
		if values != nil {
			globs = config.Globs{}
		}
		for _, pattern := range splitList(values) {
			glob, err := config.NewGlob(a.dir, pattern)
			globs, faults = append(globs, glob), append(faults, err)
		}
		return globs
	}
	request.Overrides = config.Overrides{
		Select: rules(f.selected), ExtendSelect: rules(f.extendSelected), Ignore: rules(f.ignored),
		Exclude: globs(f.excluded), ExtendExclude: globs(f.extendExcluded), TorchVersion: f.torchVersion,
	}
	if f.selected != nil && len(request.Overrides.Select) == 0 {
		faults = append(faults, errors.New("--select names no rule"))
	}
	if f.torchVersion != "" {
		faults = append(faults, config.CheckTorchVersion(f.torchVersion))
	}
	if f.configFile != "" {
		request.ConfigFile = a.abs(f.configFile)
		faults = append(faults, conflict(f.isolated, "--config", "--isolated"))
	}
	return request, firstUsageError(faults...)
}

// splitList splits at the commas outside braces, which a glob may hold.
func splitList(values []string) []string {
	var items []string
	for _, value := range values {
		depth, start := 0, 0
		for i, c := range value + "," {
			switch {
			case c == '{':
				depth++
			case c == '}':
				depth--
			case c == ',' && (depth <= 0 || i == len(value)):
				items, start = append(items, strings.TrimSpace(value[start:i])), i+1
			}
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// parsePercentage gives nil for a flag that is not set.
func parsePercentage(flag, text string) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil {
		number = math.NaN()
	}
	return &number, config.CheckPercentage(flag, number)
}

func conflict(both bool, first, second string) error {
	if both {
		return fmt.Errorf("%s cannot be used with %s", first, second)
	}
	return nil
}

func firstUsageError(faults ...error) error {
	for _, fault := range faults {
		if fault != nil {
			return usageError{fault}
		}
	}
	return nil
}

func checkChoice(kind, value string, choices []string) error {
	return firstUsageError(config.CheckName(kind, value, choices))
}

func formatNames() []string {
	names := make([]string, len(report.Formats))
	for i, format := range report.Formats {
		names[i] = format.Name
	}
	return names
}

func formatNamed(name string) report.Format {
	return report.Formats[slices.Index(formatNames(), name)]
}
