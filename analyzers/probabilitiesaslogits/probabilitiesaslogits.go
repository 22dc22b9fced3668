// Package probabilitiesaslogits finds a softmax or a sigmoid before a loss that applies it again.
package probabilitiesaslogits

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "probabilities-as-logits",
	Summary: "A loss that takes raw scores is given probabilities",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for twice := range event.Of[event.SquashedTwice](pass.Log) {
		activation, loss := twice.Activation, twice.Loss
		help := "Give the loss the raw scores, and apply the softmax only where probabilities are needed."
		if activation.Name == "sigmoid" {
			help = "Give the loss the raw scores, and apply the sigmoid only where probabilities are needed."
		}
		at := analysis.Place(activation)
		pass.Report(analysis.Claim{
			Guard: pass.Regardless(twice.Guard, loss.Guard), Leads: []guard.Guard{loss.Guard}, Silent: true,
		}, finding.Finding{
			At:      at.Span(),
			Message: "the output of " + analysis.Name(activation) + " goes to " + analysis.Name(loss) + ", which applies a " + activation.Name + " itself",
			Help:    help,
			Trace: []finding.Step{
				analysis.Step(at, "this turns the scores into probabilities"),
				analysis.Step(loss.Site, "the loss takes them for raw scores, and cannot fall below a floor"),
			},
		})
	}
}
