package check

import (
	"slices"

	"gradvet/internal/baseline"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// formerFingerprints gives the fingerprints that findings had while their rules reported other places.
type formerFingerprints struct {
	fingerprints baseline.Fingerprints
	known        map[findingKey]string
}

func placeKey(rule string, at source.Span) findingKey {
	return findingKey{rule: rule, abs: at.File.Abs, start: at.Start, end: at.End}
}

func formerPlaces(found finding.Finding) []source.Span {
	if len(found.Formerly) > 0 {
		return found.Formerly
	}
	return []source.Span{found.At}
}

// add numbers the former places in source order, as findings with the same text were numbered then.
func (p *formerFingerprints) add(findings []finding.Finding, repository string) {
	var former []finding.Finding
	for _, found := range findings {
		for _, at := range slices.Concat(formerPlaces(found), found.Folded) {
			former = append(former, finding.Finding{Rule: found.Rule, At: at})
		}
	}
	slices.SortStableFunc(former, compareFindings)
	for _, found := range former {
		if key := placeKey(found.Rule, found.At); p.known[key] == "" {
			p.known[key] = p.fingerprints.Next(found.Rule, source.Relative(repository, key.abs), found.At)
		}
	}
}

// areIn reports whether a baseline has a finding under one of its former fingerprints.
func (p *formerFingerprints) areIn(accepted map[string]bool, found finding.Finding) bool {
	return slices.ContainsFunc(formerPlaces(found), func(at source.Span) bool { return accepted[p.known[placeKey(found.Rule, at)]] })
}
