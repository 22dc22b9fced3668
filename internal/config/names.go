package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"gradvet/internal/analysis"
	"gradvet/internal/settings"
)

// CheckRule refuses a name that no rule has, and offers the nearest.
func CheckRule(name string, rules []*analysis.Analyzer) error {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Name
	}
	return CheckName("rule", name, names)
}

// CheckSelector is CheckRule where ALL is valid too.
func CheckSelector(name string, rules []*analysis.Analyzer) error {
	if name == All {
		return nil
	}
	return CheckRule(name, append(slices.Clip(rules), &analysis.Analyzer{Name: All}))
}

// CheckName refuses a name that is not valid, and offers the nearest that is.
func CheckName(kind, name string, valid []string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s `%s`", kind, name)
	}
	lower := strings.ToLower(name[:min(len(name), 100)])
	distance := func(candidate string) int {
		if len(lower) > 2 && strings.Contains(candidate, lower) {
			return 1
		}
		return levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	return fmt.Errorf("unknown %s `%s`; did you mean `%s`?", kind, name, nearest)
}

// CheckTorchVersion refuses what does not start as X.Y.
func CheckTorchVersion(version string) error {
	if _, ok := settings.ParseVersion(version); !ok {
		return fmt.Errorf("%q is not a PyTorch version such as \"2.4\"", version)
	}
	return nil
}

// CheckPercentage fails unless the setting of that name is from 0 to 100.
func CheckPercentage(name string, number float64) error {
	if number >= 0 && number <= 100 {
		return nil
	}
	return fmt.Errorf("%s must be a number from 0 to 100", name)
}
