package lsp

import (
	"errors"
	"os"
	"path/filepath"

	"go.lsp.dev/uri"

	"gradvet/internal/analysis"
)

// rulePage is the page of a rule. Its address is empty if the client cannot be led to it.
type rulePage struct {
	text    string
	address uri.URI
}

// pages keeps the pages of rules as files, since a link needs something to lead to.
type pages struct {
	// folder is empty if there is none, or the client follows no links.
	folder string
	known  map[string]rulePage
}

func (p *pages) of(rule *analysis.Analyzer) rulePage {
	if rule == nil {
		return rulePage{}
	}
	page, known := p.known[rule.Name]
	if !known {
		page.text = rule.Page
		if path := filepath.Join(p.folder, rule.Name+".md"); p.folder != "" && store(path, rule.Page) == nil {
			page.address = uri.File(path)
		}
		p.known[rule.Name] = page
	}
	return page
}

// store replaces a file at once, since other servers may be using it.
func store(path, text string) error {
	if stored, err := os.ReadFile(path); err == nil && string(stored) == text {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	_, err = draft.WriteString(text)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
