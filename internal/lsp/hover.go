package lsp

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Hover shows the findings at a position, what is known of the tensor there, and the pages of the findings' rules.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	address, point := params.TextDocument.URI, protocol.Range{Start: params.Position, End: params.Position}
	done, err := s.reportFor(ctx, address)
	if err != nil || done.view.documents[address] == nil {
		return nil, err
	}
	var hover protocol.Hover
	var parts, pages []string
	for _, found := range done.findings[address] {
		if touches(found.diagnostic.Range, point) {
			hover.Range = &found.diagnostic.Range
			parts = append(parts, done.explain(found))
			if page := smallHeadings(found.page); !slices.Contains(pages, page) {
				pages = append(pages, page)
			}
		}
	}
	tensor, err := s.analyst.describe(ctx, done, done.view.documents[address].path, func(file *source.File) (int, bool) {
		return done.offset(file, address, params.Position)
	})
	switch {
	case errors.Is(err, context.Canceled) && ctx.Err() == nil:
		return nil, protocol.ErrContentModified
	case errors.Is(err, context.Canceled):
		return nil, err
	case err != nil:
		s.log.Printf("hover: %v", err)
	case len(tensor.Facts) > 0:
		at, _ := done.locate(tensor.At)
		hover.Range = &at.Range
		parts = append(parts, describeTensor(tensor))
	}
	if len(parts) == 0 {
		return nil, nil
	}
	content := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(slices.Concat(parts, pages), "\n\n---\n\n")}
	if s.peer.markdown {
		content.Kind = protocol.MarkupKindMarkdown
	}
	hover.Contents = content
	return &hover, nil
}

func (p places) explain(found shown) string {
	paragraphs := []string{fmt.Sprintf("**%s**: %s", found.Rule, sentence(found.Message))}
	for _, note := range [][2]string{{"Raises", found.Predicts}, {"When", strings.Join(found.Conditions, "; ")}, {"Help", found.Help}} {
		if note[1] != "" {
			paragraphs = append(paragraphs, fmt.Sprintf("**%s:** %s", note[0], sentence(note[1])))
		}
	}
	// The trace comes last, because VS Code already shows it above.
	var steps []string
	for i, step := range found.Trace {
		steps = append(steps, fmt.Sprintf("%d. %s: %s", i+1, p.link(step.At), sentence(step.Message)))
	}
	if len(steps) > 0 {
		paragraphs = append(paragraphs, strings.Join(steps, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// link names a place, and leads to it if it is in a plain file.
func (p places) link(span source.Span) string {
	if span.File == nil {
		return "*elsewhere*"
	}
	place, address := span.File.Place(span.Start), p.uriOf(span.File.Abs)
	name := span.File.Path
	if !address.IsFile() {
		name = path.Base(address.Path())
	}
	switch {
	case place.Cell > 0:
		return fmt.Sprintf("*%s*, cell %d, line %d", escape(name), place.Cell, place.Line)
	case !address.IsFile():
		return fmt.Sprintf("*%s*:%d", escape(name), place.Line)
	}
	return fmt.Sprintf("[%s:%d](%s#L%d)", escape(name), place.Line, address, place.Line)
}

func describeTensor(tensor engine.TensorFacts) string {
	lines := []string{"**Tensor** " + sentence("`"+tensor.At.Text()+"`"), ""}
	for _, fact := range tensor.Facts {
		// Facts quote the user's code, so code is the only Markdown that is let through.
		lines = append(lines, "- "+sentence(fact))
	}
	return strings.Join(lines, "\n")
}
