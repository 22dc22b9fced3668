package lsp

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// Hover shows the findings at a position, and what is known of the tensor there.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	address, point := params.TextDocument.URI, protocol.Range{Start: params.Position, End: params.Position}
	done, err := s.reportFor(ctx, address, false)
	if err != nil || done.view.documents[address] == nil {
		return nil, err
	}
	var hover protocol.Hover
	var parts, pages []string
	style := s.peer.hoverStyle
	for _, found := range done.findings[address] {
		if touches(found.diagnostic.Range, point) {
			hover.Range = &found.diagnostic.Range
			parts = append(parts, done.explain(found, style))
			// Without a link to the rule's page, the page itself follows.
			if page := smallHeadings(found.page.text); style == inMarkdown && found.page.address == "" && !slices.Contains(pages, page) {
				pages = append(pages, page)
			}
		}
	}
	tensor, err := s.describe(ctx, done, address, params.Position)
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
		parts = append(parts, describeTensor(tensor, style))
	}
	if len(parts) == 0 {
		return nil, nil
	}
	hover.Contents = &protocol.MarkupContent{Kind: protocol.MarkupKind(style), Value: strings.Join(slices.Concat(parts, pages), style.separator())}
	return &hover, nil
}

// describe tells what is known of the tensor at a position. An edit cancels it.
func (s *server) describe(ctx context.Context, done *report, address uri.URI, at protocol.Position) (facts engine.TensorFacts, err error) {
	ctx, cancel := done.whileUnedited(ctx)
	defer cancel()
	err = s.inspect(done, address, func(file *source.File, inspector engine.Inspector) (err error) {
		if offset, ok := done.offset(file, address, at); ok {
			facts, err = inspector.Describe(ctx, file.Path, offset)
		}
		return err
	})
	return facts, err
}

// prepareHovers uses a pause in the typing to work out the tensors of the document in front.
func (s *server) prepareHovers(done *report) {
	if !sleep(done.unedited, s.options.Hold) {
		return
	}
	err := s.inspect(done, done.view.focus, func(file *source.File, inspector engine.Inspector) error {
		_, err := inspector.Assigned(done.unedited, file.Path)
		return err
	})
	if err != nil && done.unedited.Err() == nil {
		s.log.Printf("hover: %v", err)
	}
}

// inspect asks about an open document, if it was checked. It turns a panic into an error.
func (s *server) inspect(done *report, address uri.URI, ask func(*source.File, engine.Inspector) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(s.logPanic(cause))
		}
	}()
	if result := done.results[done.view.scopeOf(address)]; result != nil {
		if file, inspector, ok := result.Inspect(done.view.documents[address].path); ok {
			return ask(file, inspector)
		}
	}
	return nil
}

// explain puts first what the diagnostic does not say, or says last. It leaves out what the client shows above it.
func (r *report) explain(found shown, style markup) string {
	var paragraphs []string
	note := func(label, text string) {
		if text != "" {
			paragraphs = append(paragraphs, style.bold(label+":")+" "+style.sentence(text))
		}
	}
	note("When", found.When())
	note("Help", found.Help)
	if !r.peer.DiagnosticsInHover {
		paragraphs = append(paragraphs, style.bold(style.link(found.Rule, string(found.page.address)))+": "+style.sentence(found.Message))
	}
	note("Raises", found.Predicts)
	var steps []string
	for i, step := range found.Trace {
		steps = append(steps, fmt.Sprintf("%d. %s: %s", i+1, r.link(step.At, style), style.sentence(step.Message)))
	}
	if len(steps) > 0 && !r.peer.DiagnosticsInHover {
		paragraphs = append(paragraphs, strings.Join(steps, "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// link names a place, and leads to it if it is in a plain file.
func (p places) link(span source.Span, style markup) string {
	if span.File == nil {
		return "elsewhere"
	}
	place, address := span.File.Place(span.Start), p.uriOf(span.File.Abs)
	name := span.File.Path
	if !address.IsFile() {
		name = path.Base(address.Path())
	}
	switch {
	case place.Cell > 0:
		return style.link(fmt.Sprintf("%s, cell %d, line %d", name, place.Cell, place.Line), "")
	case !address.IsFile():
		return style.link(fmt.Sprintf("%s:%d", name, place.Line), "")
	}
	return style.link(fmt.Sprintf("%s:%d", name, place.Line), fmt.Sprintf("%s#L%d", address, place.Line))
}

func describeTensor(tensor engine.TensorFacts, style markup) string {
	lines := []string{style.bold("Tensor") + " " + style.sentence("`"+tensor.At.Text()+"`"), ""}
	if tensor.Type != "" {
		lines[0] += ": " + style.sentence("`"+tensor.Type+"`")
	}
	for _, fact := range tensor.Facts {
		// Facts quote the user's code, so code is the only Markdown that is let through.
		lines = append(lines, style.item(style.sentence(fact)))
	}
	return strings.Join(lines, "\n")
}
