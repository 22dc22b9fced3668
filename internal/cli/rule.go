package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gradvet/internal/analysis"
	"gradvet/internal/config"
	"gradvet/internal/report"
)

//go:generate go test -run TestRulePagesAreCurrent -update

func (a *app) ruleCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "rule [NAME]",
		Aliases:   []string{"rules"},
		Short:     "List the rules, or print one rule's page",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: a.ruleNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			text := a.ruleList()
			if len(args) > 0 {
				if err := config.CheckRule(args[0], a.checker.Rules()); err != nil {
					return err
				}
				text = a.checker.Rule(args[0]).Page
			}
			_, err := io.WriteString(a.stdout, text)
			return err
		},
	}
}

func (a *app) ruleNames() []string {
	var names []string
	for _, rule := range a.checker.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func (a *app) ruleList() string {
	width := 0
	for _, name := range a.ruleNames() {
		width = max(width, len(name))
	}
	var list strings.Builder
	for _, rule := range a.checker.Rules() {
		fmt.Fprintf(&list, "%s  %s\n", a.palette(a.stdout).Paint(report.Bold, fmt.Sprintf("%-*s", width, rule.Name)), describe(rule))
	}
	return list.String()
}

func describe(rule *analysis.Analyzer) string {
	if rule.OffByDefault {
		return rule.Summary + " (off by default)"
	}
	return rule.Summary
}
