package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gradvet/internal/source"
)

// Glob picks files as Ruff's patterns do: one without a slash matches a name at any depth,
// any other a path from its folder. What matches a folder matches all that is in it.
type Glob struct {
	folder, pattern   string
	anchored, negated bool
}

// NewGlob checks a pattern that is relative to an absolute folder. A leading ! inverts it.
func NewGlob(folder, written string) (Glob, error) {
	pattern, negated := strings.CutPrefix(filepath.ToSlash(written), "!")
	anchored := strings.Contains(strings.TrimSuffix(pattern, "/"), "/") || pattern == "."
	if filepath.IsAbs(pattern) {
		pattern = source.Relative(folder, pattern)
	}
	pattern = path.Clean(pattern)
	for strings.HasPrefix(pattern, "../") {
		folder, pattern = filepath.Dir(folder), pattern[len("../"):]
	}
	if written == "" || !doublestar.ValidatePattern(pattern) {
		return Glob{}, fmt.Errorf("%q is not a valid pattern", written)
	}
	return Glob{folder, crossingFolders(pattern), anchored, negated}, nil
}

// crossingFolders lets a final *.py match in subfolders too, as it does in Ruff.
func crossingFolders(pattern string) string {
	if folder, name := path.Split(pattern); folder != "" && strings.HasPrefix(name, "*") {
		return folder + "**/" + name
	}
	return pattern
}

// Match reports whether the pattern picks an absolute path.
func (g Glob) Match(abs string) bool {
	if g.negated {
		return !g.matches(abs) && !g.startsIn(abs)
	}
	return g.matches(abs)
}

// startsIn reports whether the path is a folder that holds whatever the pattern names.
// An inverted pattern must not pick it, as that would pick all that is in it.
func (g Glob) startsIn(abs string) bool {
	start, _ := doublestar.SplitPattern(g.pattern)
	_, inside := source.Within(abs, filepath.Join(g.folder, start))
	return inside
}

func (g Glob) matches(abs string) bool {
	rel, inside := source.Within(g.folder, abs)
	if !inside && g.anchored {
		return false
	}
	for ; rel != "." && rel != "/"; rel = path.Dir(rel) {
		subject := rel
		if !g.anchored {
			subject = path.Base(rel)
		}
		if doublestar.MatchUnvalidated(g.pattern, subject) {
			return true
		}
	}
	return g.pattern == "."
}

// Globs pick what any of them picks.
type Globs []Glob

// Match reports whether a pattern picks an absolute path.
func (globs Globs) Match(abs string) bool {
	return slices.ContainsFunc(globs, func(glob Glob) bool { return glob.Match(abs) })
}
