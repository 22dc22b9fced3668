package host

import (
	"slices"
	"strings"

	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

// The values of nargs that take all further words: argparse.REMAINDER, and a subcommand with its own.
const (
	remainder  = "..."
	subcommand = "A..."
)

// arity is how many words an option takes.
func (o *option) arity() (least, most int) {
	const many = 1 << 20
	if count, ok := o.nargs.(int64); ok {
		return int(min(max(count, 0), many)), int(min(max(count, 0), many))
	}
	switch o.nargs {
	case "?":
		return 0, 1
	case "*", remainder, subcommand:
		return 0, many
	case "+":
		return 1, many
	}
	if strings.HasPrefix(o.action, "store_") || slices.Contains([]string{"append_const", "count", "BooleanOptionalAction"}, o.action) {
		return 0, 0
	}
	return 1, 1
}

func (o *option) takesList() bool { return o.nargs != nil && o.nargs != py.None && o.nargs != "?" }

// use is one occurrence of an option on the command line.
type use struct {
	option *option
	// flag is spelled as it is declared; mention is the word that stands for it.
	flag    string
	mention settings.Word
	given   []settings.Word
}

// isLeftOpen reports whether the value is a variable that the launch script leaves to its caller.
func (u use) isLeftOpen() bool {
	return len(u.given) == 1 && u.given[0].Partial && u.given[0].Text != "" && !settings.IsConfig(u.given[0].Text)
}

// matcher hands the words of a command line to the options, as argparse does.
type matcher struct {
	options     []*option
	abbreviates bool
	// exact is for a parser that passes unknown flags on. Any other would refuse them, so that the launch is out of
	// date or the model lacks the option: then - and _ are alike, and an unknown flag takes the next word with it.
	exact        bool
	filePrefixes string

	uses []use
	// readsFile says that words come from a file. Uses before it are dropped, since it may overrule them.
	readsFile bool
	// turnedOff holds the switches that a file of options sets to false.
	turnedOff map[*option]bool
	// loose holds the words that no flag took.
	loose []looseWord
}

type looseWord struct {
	settings.Word
	isPositional bool
}

func isFlag(word settings.Word) bool {
	flag, _, _ := strings.Cut(word.Text, "=")
	return len(flag) > 1 && flag[0] == '-' && !strings.Contains(flag, " ") && py.ParseConstant(word.Text) == nil
}

func (m *matcher) namesFile(word settings.Word) bool {
	return word.Text != "" && strings.Contains(m.filePrefixes, word.Text[:1])
}

func (m *matcher) match(words []settings.Word) {
	// The tail is the positional option that takes all further words, once those before it have theirs.
	var positionals []*option
	var tail *option
	wanted := 0
	for _, o := range m.options {
		if len(o.flags) > 0 || o.dest == "" || tail != nil {
			continue
		}
		if least, _ := o.arity(); o.nargs == remainder || o.nargs == subcommand {
			tail = o
		} else {
			positionals, wanted = append(positionals, o), wanted+least
		}
	}
	count, flagsEnded := 0, false
	for len(words) > 0 {
		switch word := words[0]; {
		case m.namesFile(word):
			m.uses, m.readsFile, words = nil, true, words[1:]
		case tail != nil && count >= wanted && (!isFlag(word) || tail.nargs == remainder && (count > 0 || word.Text == "--")):
			m.uses, words = append(m.uses, use{option: tail, mention: word, given: words}), nil
		case word.Text == "--" && !flagsEnded:
			flagsEnded, words = true, words[1:]
		case flagsEnded || !isFlag(word):
			m.loose, count, words = append(m.loose, looseWord{word, true}), count+1, words[1:]
		default:
			if m.exact {
				positionals = m.sharePositionals(positionals)
			}
			words = m.takeFlag(word, words[1:])
		}
	}
	m.sharePositionals(positionals)
}

// takeFlag notes the use of a flag, and returns the words after its values.
func (m *matcher) takeFlag(word settings.Word, words []settings.Word) []settings.Word {
	text, inline, joined := strings.Cut(word.Text, "=")
	o, flag := m.find(text)
	if o == nil && len(text) > 2 && text[1] != '-' {
		// A short flag runs into its value, or into further short flags.
		if o, flag = m.find(text[:2]); o != nil {
			if _, most := o.arity(); most == 0 {
				m.uses = append(m.uses, use{option: o, flag: flag, mention: word})
				word.Text = "-" + word.Text[2:]
				return m.takeFlag(word, words)
			}
			inline, joined = word.Text[2:], true
		}
	}
	isValue := func() bool { return len(words) > 0 && !isFlag(words[0]) && !m.namesFile(words[0]) }
	if o == nil {
		if m.loose = append(m.loose, looseWord{Word: word}); !m.exact && !joined && isValue() {
			m.loose, words = append(m.loose, looseWord{Word: words[0]}), words[1:]
		}
		return words
	}
	u := use{option: o, flag: flag, mention: word}
	if joined {
		u.given = []settings.Word{{Text: inline, Partial: word.Partial, At: word.At}}
	}
	for _, most := o.arity(); !joined && len(u.given) < most && (isValue() || o.nargs == remainder && len(words) > 0); words = words[1:] {
		u.given = append(u.given, words[0])
	}
	m.uses = append(m.uses, u)
	return words
}

// find returns the option that a flag means, and the flag as it is declared; or nil.
func (m *matcher) find(text string) (*option, string) {
	for _, o := range m.options {
		if slices.Contains(o.flags, text) {
			return o, text
		}
	}
	var found *option
	var spelled string
	ambiguous, dashed := false, strings.ReplaceAll(text, "_", "-")
	for _, o := range m.options {
		for _, flag := range o.flags {
			// Launchers spell --local_rank either way.
			if len(flag) == len(text) && (!m.exact || text+"=0" == localRankFlag) && strings.ReplaceAll(flag, "_", "-") == dashed {
				return o, flag
			}
			if m.abbreviates && strings.HasPrefix(flag, text) && !strings.HasPrefix(localRankFlag, text+"=") {
				ambiguous = ambiguous || found != nil && found != o
				found, spelled = o, flag
			}
		}
	}
	if ambiguous {
		return nil, ""
	}
	return found, spelled
}

// sharePositionals serves as many options as the waiting words suffice for, and returns the others.
// Each takes all that it can, and leaves enough for those after it. As in current Python, the last ones wait if they got nothing.
func (m *matcher) sharePositionals(positionals []*option) []*option {
	var waiting []settings.Word
	m.loose = slices.DeleteFunc(m.loose, func(word looseWord) bool {
		if word.isPositional {
			waiting = append(waiting, word.Word)
		}
		return word.isPositional
	})
	served, wanted := 0, 0
	for ; served < len(positionals) && len(waiting) > 0 && !m.readsFile; served++ {
		least, _ := positionals[served].arity()
		if wanted+least > len(waiting) {
			break
		}
		wanted += least
	}
	filled := 0
	for i, o := range positionals[:served] {
		least, most := o.arity()
		wanted -= least
		if share := min(most, len(waiting)-wanted); share > 0 {
			m.uses, waiting = append(m.uses, use{option: o, mention: waiting[0], given: waiting[:share]}), waiting[share:]
			filled = i + 1
		}
	}
	for _, word := range waiting {
		m.loose = append(m.loose, looseWord{Word: word})
	}
	return positionals[filled:]
}

// rest lists the words that no option took.
func (m *matcher) rest() (words []settings.Word) {
	for _, word := range m.loose {
		words = append(words, word.Word)
	}
	return words
}
