package project

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/settings"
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
		if config := Shared(x, [2]string{"config", name}, func() trainingConfig { return x.readConfig(name) }); config.hasRate {
			names[name] = config.definitions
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

type trainingConfig struct {
	hasRate bool
	// definitions lists the values that name a class or a registered function of the project.
	definitions []string
}

func (x *Index) readConfig(name string) (config trainingConfig) {
	const rate = "lr"
	if file, err := x.Read(name); err != nil || !strings.Contains(file.Text, rate) {
		return config
	}
	var visit func(*settings.Value)
	visit = func(value *settings.Value) {
		last := value.String[strings.LastIndexByte(value.String, '.')+1:]
		if len(x.Definers(last)) > 0 && !slices.Contains(config.definitions, last) {
			config.definitions = append(config.definitions, last)
		}
		for _, entry := range value.Entries {
			config.hasRate = config.hasRate || strings.Contains(entry.Key, rate)
			visit(entry.Value)
		}
		for _, item := range value.Items {
			visit(item)
		}
	}
	if value, err := settings.Load(x.Project, name); err == nil {
		visit(value)
	}
	return config
}
