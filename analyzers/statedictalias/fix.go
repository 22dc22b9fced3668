package statedictalias

import (
	"gradvet/internal/analysis"
	"gradvet/internal/finding"
	"gradvet/internal/site"
)

func fixes(pass *analysis.Pass, at *site.Site) []finding.Fix {
	call := analysis.CallAt(at, ".state_dict")
	if call == nil {
		return nil
	}
	opening := pass.InsertUsing(at.File, call.Start, "%s(", "copy.deepcopy")
	if opening == nil {
		return nil
	}
	return analysis.Fix("Copy the state", false, append(opening, analysis.Insert(at.File, call.End, ")")))
}
