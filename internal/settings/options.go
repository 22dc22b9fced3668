package settings

import (
	"slices"
	"strconv"
	"strings"
)

// options are a launcher's own words.
type options []fragment

// find gives the value of the last use of an option. Underscores in its name count as dashes, a long name
// may be abbreviated, and a letter may run into its value, as in -N2.
func (o options) find(names ...string) (value fragment, given bool) {
	for i, word := range o {
		spelled, attached, isAttached := strings.Cut(word.text, "=")
		spelled = strings.ReplaceAll(spelled, "_", "-")
		switch {
		case slices.ContainsFunc(names, func(name string) bool { return abbreviates(spelled, name) }):
			if value, given = (fragment{attached, word.at}), true; !isAttached && i+1 < len(o) {
				value = o[i+1]
			}
		case len(word.text) > 2 && slices.Contains(names, word.text[:2]):
			value, given = fragment{word.text[2:], word.at}, true
		}
	}
	return value, given
}

func abbreviates(spelled, name string) bool {
	const shortest = len("--abc")
	// These are whole options of Slurm, and the start of others.
	isWhole := spelled == "--ntasks" || spelled == "--gpus"
	return spelled == name || len(spelled) >= shortest && strings.HasPrefix(name, spelled) && !isWhole
}

func (o options) text(names ...string) string {
	value, _ := o.find(names...)
	return value.text
}

func (o options) has(names ...string) bool {
	_, given := o.find(names...)
	return given
}

// count returns 0 if the option is given but is no number.
func (o options) count(fallback int, names ...string) int {
	if value, given := o.find(names...); given {
		return countOf(value.text)
	}
	return fallback
}

func countOf(text string) int {
	if number, err := strconv.ParseUint(text, 10, 15); err == nil {
		return int(number)
	}
	return 0
}

// mayHideOptions reports whether a word that is not known stands where an option could.
func (o options) mayHideOptions() bool {
	for i, word := range o {
		if word.text == unknownMark && (i == 0 || !strings.HasPrefix(o[i-1].text, "--") || strings.Contains(o[i-1].text, "=") || o[i-1].text == "--standalone") {
			return true
		}
	}
	return false
}
