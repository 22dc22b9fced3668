package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	output "gradvet/internal/report"
)

const statusMethod = "gradvet/status"

// status is what a client with the extras shows of the server.
type status struct {
	// State is analysing, ready or error.
	State string `json:"state"`
	// Summary fits a status line, and Detail has a line for each fact.
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
}

func (r *report) status() status {
	now := status{State: "ready"}
	var lines []string
	var followed, total int
	var torch string
	for _, scope := range slices.Sorted(maps.Keys(r.results)) {
		result, folder := r.results[scope], ""
		if len(r.results) > 1 {
			folder = filepath.Base(scope) + ": "
		}
		version := "No PyTorch version is pinned, installed or configured"
		if result.Torch.Range != "" {
			torch, version = cmp.Or(torch, result.Torch.Range), fmt.Sprintf("PyTorch %s, from %s", result.Torch.Range, result.Torch.Source)
		}
		counts := result.Coverage()
		followed, total = followed+counts.Followed, total+counts.Total
		lines = append(lines, folder+(&output.Report{Result: result}).CoverageSummary(), folder+version)
	}
	now.Summary = fmt.Sprintf("%d/%d steps", followed, total)
	if total == 0 {
		now.Summary = "no steps"
	}
	if torch != "" {
		now.Summary += ", torch " + torch
	}
	for _, message := range r.notices {
		if message.isTrouble() {
			headline, _, _ := strings.Cut(message.text, "\n")
			now.State, lines = "error", append(lines, headline)
		}
	}
	if r.isCold || len(r.provisional) > 0 {
		now.State = "analysing"
	}
	now.Detail = strings.Join(lines, "\n")
	return now
}
