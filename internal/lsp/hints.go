package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/protocol"

	"gradvet/internal/engine"
	"gradvet/internal/source"
)

// InlayHint gives the dtype, shape and device of each assigned tensor. That costs a run, so it waits for a pause in the typing.
func (s *server) InlayHint(ctx context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	address, hints := params.TextDocument.URI, []protocol.InlayHint{}
	done, err := s.reportFor(ctx, address, false)
	if err != nil || done.view.documents[address] == nil {
		return hints, err
	}
	unedited, cancel := done.whileUnedited(ctx)
	defer cancel()
	sleep(unedited, s.options.Rest)
	err = s.inspect(done, address, func(file *source.File, inspector engine.Inspector) error {
		assigned, err := inspector.Assigned(unedited, file.Path)
		for _, tensor := range assigned {
			if at, exact := done.locate(tensor.At); tensor.Type != "" && exact && at.URI == address && touches(params.Range, at.Range) {
				hints = append(hints, protocol.InlayHint{Position: at.Range.End, Label: protocol.String(": " + tensor.Type), Kind: protocol.InlayHintKindType})
			}
		}
		return err
	})
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return nil, protocol.ErrContentModified
	}
	return hints, err
}
