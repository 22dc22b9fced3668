// Package probabilitiesaslogits finds a softmax or a sigmoid before a loss that applies it again.
package probabilitiesaslogits

import (
	_ "embed"
	"maps"
	"slices"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:     "probabilities-as-logits",
	Summary:  "A loss that takes raw scores is given probabilities",
	Page:     page,
	Requires: event.Request{Operations: slices.Sorted(maps.Keys(builtInActivations))},
	Run:      run,
}

// builtInActivations maps the losses that take raw scores to the activation that they apply themselves.
var builtInActivations = map[string]string{"cross_entropy": "softmax", "binary_cross_entropy_with_logits": "sigmoid"}

func run(pass *analysis.Pass) {
	for loss := range event.Of[event.Applied](pass.Log) {
		if builtInActivations[loss.Name] != "" {
			followInput(pass, loss)
		}
	}
}

// followInput follows the input of a loss back through copies and selections.
func followInput(pass *analysis.Pass, loss *event.Applied) {
	nodesLeft := 32
	var follow func(g guard.Guard, input event.Edge)
	follow = func(g guard.Guard, input event.Edge) {
		nodesLeft--
		g = pass.Guards.And(g, input.Guard)
		switch op := input.Op(); {
		case nodesLeft < 0 || op.Layer != nil && op.Layer.Class == "Unmodelled":
		case op.Name == builtInActivations[loss.Name]:
			report(pass, g, op, loss.Operation)
		case op.Name == "copy" || op.Name == "indexing" || op.Name == "stack":
			for next := range input.Next() {
				follow(g, next)
			}
		}
	}
	for _, input := range loss.Input {
		follow(loss.Guard, input)
	}
}

func report(pass *analysis.Pass, g guard.Guard, activation, loss *event.Operation) {
	at := analysis.Place(activation)
	pass.Report(analysis.Claim{
		Guard: pass.Regardless(g, loss.Guard), Leads: []guard.Guard{loss.Guard}, Silent: true,
	}, finding.Finding{
		At:      at.Span(),
		Message: "the output of " + analysis.Name(activation) + " goes to " + analysis.Name(loss) + ", which applies a " + activation.Name + " itself",
		Help:    "Give the loss the raw scores, and apply the " + activation.Name + " only where probabilities are needed.",
		Trace: []finding.Step{
			analysis.Step(at, "this turns the scores into probabilities"),
			analysis.Step(loss.Site, "the loss takes them for raw scores, and cannot fall below a floor"),
		},
	})
}
