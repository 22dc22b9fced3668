// Package ddpunusedparameter finds a parameter whose gradient DDP waits for in vain.
package ddpunusedparameter

import (
	_ "embed"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/guard"
)

//go:embed page.md
var page string

// Analyzer is the rule.
var Analyzer = &analysis.Analyzer{
	Name:    "ddp-unused-parameter",
	Summary: "A parameter of a DDP model never gets a gradient",
	Page:    page,
	Run:     run,
}

func run(pass *analysis.Pass) {
	for _, unreduced := range unfinishedReductions(pass) {
		forward, backward, leaf := unreduced.Forward, unreduced.Backward, unreduced.Leaf
		parameter, why := analysis.Parameter(leaf), "the output of this forward does not depend on it"
		if unreduced.Dropped {
			why = "the loss leaves out the part of this output that depends on it"
		}
		option, edits := analysis.WrapperOption(forward.Wrapper, "find_unused_parameters", "True")
		trace := []finding.Step{
			analysis.Step(leaf.Made, "%s is made here", parameter),
			analysis.Wrapping(forward.Wrapper, "which expects a gradient for it in every step"),
			analysis.Step(forward.Site, "%s", why),
		}
		trace = append(trace, analysis.Fails(backward, backward.Site, "gives it no gradient")...)
		found := finding.Finding{
			At:       leaf.Made.Span(),
			Message:  parameter + " does not reach the loss, so DDP's next forward fails",
			Predicts: "RuntimeError: Expected to have finished reduction in the prior iteration before starting a new one",
			Help:     "Delete it, or freeze it before the model is wrapped. If only some steps use it, set " + option + ".",
			Trace:    append(trace, analysis.Step(unreduced.Next.Site, "the next forward raises")),
			Fixes:    fixes(pass, edits),
			Evidence: analysis.Evidence(unreduced.Next.Site),
		}
		found.Evidence.Parameter = leaf.Name
		claim := analysis.Claim{Guard: unreduced.Guard, Leads: []guard.Guard{backward.Guard, unreduced.Next.Guard}}
		if made := leaf.Made; made != nil && made.Stmt != nil {
			claim.Group = made.Stmt // the layers of one container
		}
		if forward.Wrapper.IsManual {
			// Each backward leaves out a whole network, and one setting mends them all.
			found.At, claim.Cause, claim.Group = backward.Site.Span(), forward.Wrapper.Site.Span(), nil
			found.Message = "this backward gives " + parameter + " no gradient, so DDP's next step fails"
			found.Help = "DDP expects every parameter in each `manual_backward`. If the optimizers take turns, set " + option + "."
			found.Trace[2].Message = "this loss does not depend on it"
			found.Trace[len(found.Trace)-1].Message = "DDP raises when it prepares the next step"
		}
		if unreduced.ByChance {
			found.Message = parameter + " is skipped by chance, and DDP's next forward then fails"
			found.Help = "Set " + option + ", or use the parameter in every step, with a weight of zero where it is skipped."
			found.Trace[2].Message = "a random draw leaves it out of this forward"
		}
		if unreduced.UsedEarlier && !forward.Wrapper.IsManual {
			// The search sees only the last forward, so a backward into an earlier output marks the parameter ready a second time.
			found.Help, found.Fixes = "Let the loss depend on it, or freeze it before the model is wrapped.", nil
		}
		if unreduced.Again {
			found.Message = parameter + " does not reach the loss, so DDP is still waiting at the next backward, and fails"
			found.Predicts, found.Evidence.Parameter = analysis.ReadyTwice, ""
			found.Trace[len(found.Trace)-1].Message = "this backward marks the other parameters ready again"
		}
		pass.Report(claim, found)
	}
}
