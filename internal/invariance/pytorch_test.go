//go:build pytorch

package invariance

import (
	"regexp"
	"testing"

	"gradvet/internal/cases"
)

var plainWord = regexp.MustCompile(`\b[a-z_]{3,}\b`)

// After every rewrite, one upon another, each failing program must still fail in the same way.
func TestRewritesKeepTheBehaviour(t *testing.T) {
	var rewritten []cases.Case
	for _, c := range cases.All(t) {
		if bug, ok := c.Tree(cases.Bug); ok && c.Error != "HANG" {
			for _, rewrite := range rewrites {
				bug.Files = rewrite.apply(t, bug.Files)
			}
			// The words of an assertion's message are renamed with the rest.
			c.Error = plainWord.ReplaceAllStringFunc(c.Error, func(name string) string { return "(" + name + "|" + disguise(name) + ")" })
			c.Trees = []cases.Tree{bug}
			rewritten = append(rewritten, c)
		}
	}
	cases.Confirm(t, rewritten)
}
