package host

import "gradvet/internal/python/eval"

// guessed returns the file to read in place of a configuration whose path the launch leaves open, if the setup offers one.
func (h *Host) guessed(name value) []string {
	symbol, unknown := h.in.Plain(name).(*eval.Symbol)
	if !unknown || !h.openArguments[symbol] {
		return nil
	}
	if h.WantsConfig = true; h.Config == "" {
		return nil
	}
	return []string{h.Config}
}

// openArgument is a command-line argument that must be given, and whose value is not known.
func (h *Host) openArgument() *eval.Symbol {
	argument := h.in.Derived()
	argument.NotEmpty, h.openArguments[argument] = true, true
	return argument
}
