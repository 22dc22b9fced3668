package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"gradvet/internal/check"
	"gradvet/internal/engine"
	output "gradvet/internal/report"
)

// What a client with the extras implements, and may ask.
const (
	showStepCommand  = "gradvet.showStep"
	showPlaceCommand = "gradvet.showPlace"
	stepMethod       = "gradvet/step"
)

var stateWords = map[engine.State]string{
	engine.Followed: "followed",
	engine.Partial:  "partly followed",
	engine.Assumed:  "followed only under a made-up caller",
	engine.Missed:   "not followed",
}

// placedStep is a training step in an open document.
type placedStep struct {
	engine.Step
	at     protocol.Location
	scope  string
	result *check.Result
}

func (r *report) stepsIn(address uri.URI) (steps []placedStep) {
	for _, scope := range slices.Sorted(maps.Keys(r.results)) {
		for _, step := range r.results[scope].Steps {
			at, _ := r.locate(step.At)
			if at.URI == address && !slices.ContainsFunc(steps, func(other placedStep) bool { return other.at == at }) {
				steps = append(steps, placedStep{step, at, scope, r.results[scope]})
			}
		}
	}
	return steps
}

// CodeLens says of each training step how far it was checked, and what makes it fail.
func (s *server) CodeLens(ctx context.Context, params *protocol.CodeLensParams) ([]protocol.CodeLens, error) {
	done, err := s.reportFor(ctx, params.TextDocument.URI, false)
	if err != nil {
		return nil, err
	}
	return done.lenses(params.TextDocument.URI), nil
}

func (r *report) lenses(address uri.URI) []protocol.CodeLens {
	lenses := []protocol.CodeLens{}
	if r.view.documents[address] == nil {
		return lenses
	}
	for _, step := range r.stepsIn(address) {
		add := func(title, command string, place protocol.Location) {
			lens := protocol.CodeLens{Range: step.at.Range, Command: protocol.Command{Title: withoutIcons(title)}}
			if r.peer.Extras {
				lens.Command.Command, lens.Command.Arguments = command, []protocol.LSPAny{encode(&place)}
			}
			lenses = append(lenses, lens)
		}
		add("gradvet: "+stateWords[step.State], showStepCommand, step.at)
		if obstacle := step.Obstacle; obstacle != nil && obstacle.At.File != nil {
			at, _ := r.locate(obstacle.At)
			add(obstacle.Message(), showPlaceCommand, at)
		}
		for _, found := range step.result.Findings {
			if step.FailsBy(found.Finding) {
				at, _ := r.locate(found.At)
				add(verdict(found)+": "+found.Message, showPlaceCommand, at)
			}
		}
	}
	return lenses
}

// row is a line in the outline of a step.
type row struct {
	Label    string             `json:"label"`
	Note     string             `json:"note"`
	State    string             `json:"state,omitempty"`
	Location *protocol.Location `json:"location,omitempty"`
	Rows     []row              `json:"rows"`
}

// describeStep gives the outline of the step that is nearest to a position in its document, or nil if that has none.
func (s *server) describeStep(ctx context.Context, raw jsonrpc2.RawMessage) (*row, error) {
	var params protocol.TextDocumentPositionParams
	if err := protocol.Unmarshal(raw, &params); err != nil {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, "bad parameters: "+err.Error())
	}
	done, err := s.reportFor(ctx, params.TextDocument.URI, false)
	if err != nil {
		return nil, err
	}
	steps := done.stepsIn(params.TextDocument.URI)
	if len(steps) == 0 {
		return nil, nil
	}
	distance := func(step placedStep) int {
		lines := int(step.at.Range.Start.Line) - int(params.Position.Line)
		return max(lines, -lines)
	}
	nearest := slices.MinFunc(steps, func(a, b placedStep) int { return distance(a) - distance(b) })
	training, err := nearest.Training(ctx)
	if err != nil {
		return nil, err
	}
	outline := (&output.Report{Dir: nearest.scope}).Outline(output.TrainingStep{Step: nearest.Step, Training: training})
	return new(done.row(outline)), nil
}

func (p places) row(outline output.Row) row {
	converted := row{Label: output.Printable(outline.Label), Note: output.Printable(outline.Note), State: outline.Fate, Rows: []row{}}
	if outline.At.File != nil {
		at, _ := p.locate(outline.At)
		converted.Location = &at
	}
	for _, inner := range outline.Rows {
		converted.Rows = append(converted.Rows, p.row(inner))
	}
	return converted
}
