package project

import (
	"path"
	"slices"
	"strings"
)

// Configs picks the configuration files that a script most likely takes, when no launch says which:
// the few YAML files with a learning rate that name the most of the project's classes between them.
func (x *Index) Configs(script string) []string {
	return followedBy(x.configsAmong(x.preferred, script), x.configsAmong(x.paths, script))
}

func (x *Index) configsAmong(paths []string, script string) []string {
	const most, mostRead = 4, 200
	var candidates []string
	for _, name := range paths {
		isYAML := strings.HasSuffix(name, ".yml") || strings.HasSuffix(name, ".yaml")
		if len(candidates) < mostRead && isYAML && !strings.HasPrefix(name, ".") {
			candidates = append(candidates, name)
		}
	}
	names := map[string][]string{}
	for _, name := range candidates {
		if file, err := x.Read(name); err == nil && strings.Contains(file.Text, "lr") {
			names[name] = x.definitionsNamedIn(file.Text)
		}
	}
	// The script's own name often says which are meant for it.
	stem := strings.TrimSuffix(path.Base(script), ".py")
	var picked []string
	seen := map[string]bool{}
	for len(picked) < most {
		best, bestScore := "", 0
		for _, name := range candidates {
			unseen, isConfig := names[name]
			score := 2 * len(slices.DeleteFunc(slices.Clone(unseen), func(n string) bool { return seen[n] }))
			if len(picked) == 0 && isConfig {
				score++
			}
			if score > 0 && strings.Contains(name, stem) {
				score += 2
			}
			if score > bestScore {
				best, bestScore = name, score
			}
		}
		if best == "" {
			break
		}
		for _, name := range names[best] {
			seen[name] = true
		}
		picked = append(picked, best)
	}
	return picked
}

// definitionsNamedIn lists the values in a YAML text that name a class or a registered function of the project.
func (x *Index) definitionsNamedIn(text string) (names []string) {
	for line := range strings.Lines(text) {
		_, value, _ := strings.Cut(line, ": ")
		value = strings.Trim(value, " \n'\"")
		if value = value[strings.LastIndexByte(value, '.')+1:]; len(x.Definers(value)) > 0 && !slices.Contains(names, value) {
			names = append(names, value)
		}
	}
	return names
}
