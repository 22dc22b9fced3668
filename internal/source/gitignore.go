package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	// base is the folder that holds the rule, with forward slashes and a final one.
	base, glob                     string
	anchored, negated, foldersOnly bool
}

// ignoreRules are in git's order: the last that matches decides.
type ignoreRules []ignoreRule

// with adds the rules of a file that governs dir. A file that cannot be read adds none.
func (rules ignoreRules) with(dir, file string) ignoreRules {
	raw, _, err := readRegular(file, MaxSourceSize)
	if err != nil {
		return rules
	}
	text, err := DecodeText(raw)
	if err != nil {
		return rules
	}
	rules = slices.Clip(rules)
	base := strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"
	for line := range strings.SplitSeq(text, "\n") {
		if rule, ok := parseIgnoreRule(base, line); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// literalBraces turns off the alternatives that doublestar has and git lacks.
var literalBraces = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func parseIgnoreRule(base, line string) (ignoreRule, bool) {
	glob := strings.TrimRight(line, " ")
	if glob == "" || glob[0] == '#' {
		return ignoreRule{}, false
	}
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	rule := ignoreRule{base: base}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	rule.anchored = strings.Contains(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // In git this matches what the folder holds, not the folder.
	}
	rule.glob = literalBraces.Replace(strings.TrimPrefix(glob, "/"))
	return rule, doublestar.ValidatePattern(rule.glob)
}

func (rules ignoreRules) ignore(abs string, isFolder bool) bool {
	abs = filepath.ToSlash(abs)
	name := path.Base(abs)
	for _, rule := range slices.Backward(rules) {
		if rule.foldersOnly && !isFolder {
			continue
		}
		subject := name
		if rule.anchored {
			subject = strings.TrimPrefix(abs, rule.base)
		}
		if doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}

// inheritedRules gathers the rules that reach dir from the folders above it in its repository.
func inheritedRules(dir string) ignoreRules {
	var above []string
	top := dir
	for !exists(filepath.Join(top, ".git")) {
		parent := filepath.Dir(top)
		if parent == top {
			return nil
		}
		top = parent
		above = append(above, top)
	}
	rules := ignoreRules{}.with(top, filepath.Join(top, ".git", "info", "exclude"))
	for _, folder := range slices.Backward(above) {
		rules = rules.with(folder, filepath.Join(folder, ".gitignore"))
	}
	// A repository that ignores dir as a whole says nothing about the files in it.
	for folder := dir; folder != top; folder = filepath.Dir(folder) {
		if rules.ignore(folder, true) {
			return nil
		}
	}
	return rules
}
