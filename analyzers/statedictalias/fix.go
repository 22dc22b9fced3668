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
	return analysis.Fix("Copy the state", false, pass.WrapIn(at.File, call, "copy.deepcopy"))
}
