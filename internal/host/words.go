package host

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

func (h *Host) words() []settings.Word {
	if h.ReadsCommandLine = true; h.Launch == nil {
		return nil
	}
	words := h.Launch.Args
	if h.Launch.Launcher == "torch.distributed.launch" || h.Launch.Launcher == "deepspeed" {
		words = append([]settings.Word{{Text: localRankFlag}}, words...)
	}
	return words
}

// localRankFlag is what some launchers add to the command line.
const localRankFlag = "--local_rank=0"

func (h *Host) word(word settings.Word) value {
	if word.Partial && !settings.IsConfig(word.Text) {
		return h.openArgument(word.Text)
	}
	return word.Text
}

func (h *Host) argv(args) value {
	return h.wordList(append([]settings.Word{{Text: h.Script}}, h.words()...))
}

func (h *Host) wordList(words []settings.Word) *py.List {
	list := h.in.NewList(py.ListKind)
	for _, word := range words {
		list.Add(guard.True, h.word(word))
	}
	return list
}

// wordsIn reads a command line that the program supplies. Words that came from the launch get their places back.
// None, or a list that could not be followed, stands for the launch's.
func (h *Host) wordsIn(v value) (words []settings.Word) {
	in, launched := h.in, h.words()
	list := py.AsList(in.Plain(v))
	if list == nil || list.Sampled {
		return launched
	}
	for _, item := range in.Live(list) {
		if in.Guards.Shipped(item.Guard) == guard.False {
			continue
		}
		plain := in.Plain(item.Value)
		text, known := plain.(string)
		if symbol, ok := plain.(*py.Symbol); ok && h.openArguments[symbol] {
			text = symbol.Loss.Subject
		}
		if at := slices.IndexFunc(launched, func(word settings.Word) bool { return word.Text == text && (known || word.Partial) }); at >= 0 {
			words, launched = append(words, launched[at]), launched[at+1:]
		} else if known {
			words = append(words, settings.Word{Text: text, At: h.here()})
		} else {
			words = append(words, settings.Word{Partial: true, At: h.here()})
		}
	}
	return words
}
