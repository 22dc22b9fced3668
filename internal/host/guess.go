package host

import (
	"slices"
	"strings"

	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

// guessed returns the file to read in place of a configuration whose path the launch leaves open, if the setup offers one.
// A path that leads nowhere, such as a README's placeholder, leaves it open too.
func (h *Host) guessed(name value) []string {
	switch name := h.in.Plain(name).(type) {
	case *py.Symbol:
		if name.Loss == nil || name.Loss.Reason != precision.OpenArgument || name.Suffix != "" && !h.openArguments[name] {
			return nil
		}
	case string:
		if !settings.IsConfig(name) || !h.isGiven(name) {
			return nil
		}
		h.AbsentConfigs = append(h.AbsentConfigs, name)
	default:
		return nil
	}
	if h.WantsConfig = true; h.Config == "" {
		return nil
	}
	return []string{h.Config}
}

// isGiven reports whether a text is an argument of the launch.
func (h *Host) isGiven(text string) bool {
	return slices.ContainsFunc(h.words(), func(word settings.Word) bool { return word.Text == text || strings.HasSuffix(word.Text, "="+text) })
}

// openArgument is a command-line argument that must be given, and whose value is not known.
func (h *Host) openArgument(name string) *py.Symbol {
	argument := h.in.Lost(precision.OpenArgument, name)
	argument.NotNone, argument.NotEmpty, h.openArguments[argument] = true, true, true
	return argument
}
