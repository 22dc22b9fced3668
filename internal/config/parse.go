package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gradvet/internal/analysis"
	"gradvet/internal/finding"
)

// The names of configuration files. In one folder the first wins.
const (
	OwnFile   = "gradvet.toml"
	Pyproject = "pyproject.toml"
)

// Keys lists the valid keys.
var Keys = []string{
	"select", "extend-select", "ignore", "exclude", "per-file-ignores", "severity", "src", "torch-version", "distributed", "baseline",
	"min-coverage", "speculative", "launches",
}

// Parse reads the text of the configuration file at an absolute path.
// It returns nil for a pyproject.toml without [tool.gradvet]. Any error is an *Error.
func Parse(abs, text string, rules []*analysis.Analyzer) (*Config, error) {
	isPyproject := filepath.Base(abs) == Pyproject
	if isPyproject && !strings.Contains(text, "gradvet") {
		return nil, nil
	}
	var table map[string]any
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		if isPyproject && !hasOurTable(text) {
			return nil, nil // Its faults are not ours to report.
		}
		fault := &Error{Path: abs, Message: "invalid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			fault.Line, _ = located.Position()
		}
		return nil, fault
	}
	p := parser{config: &Config{Path: abs}, text: text, rules: rules}
	root := entry{value: table}
	if tool, _ := table["tool"].(map[string]any); tool["gradvet"] != nil && (isPyproject || len(table) == 1) {
		root = entry{[]string{"tool", "gradvet"}, tool["gradvet"]}
	} else if isPyproject {
		return nil, nil
	}
	for _, setting := range p.table(root) {
		p.set(setting)
	}
	if p.fault != nil {
		return nil, p.fault
	}
	return p.config, nil
}

// hasOurTable reports whether a pyproject.toml that does not parse has a header or a key under tool.gradvet.
func hasOurTable(text string) bool {
	plain := strings.NewReplacer(" ", "", "\t", "", "\n", "", `"`, "", "'", "", "[", "")
	table := ""
	for line := range strings.Lines(text) {
		key, _, isPair := strings.Cut(line, "=")
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			header, _, _ := strings.Cut(line, "]")
			table, key = plain.Replace(header)+".", ""
		} else if !isPair {
			continue
		}
		if strings.HasPrefix(table+plain.Replace(key)+".", "tool.gradvet.") {
			return true
		}
	}
	return false
}

// entry is a value and the keys that lead to it.
type entry struct {
	keys  []string
	value any
}

func (e entry) name() string { return e.keys[len(e.keys)-1] }

func (e entry) child(key string, value any) entry {
	return entry{append(slices.Clip(e.keys), key), value}
}

// parser keeps its first fault and goes on, so that its helpers need no error results.
type parser struct {
	config *Config
	text   string
	rules  []*analysis.Analyzer
	fault  *Error
}

func (p *parser) set(setting entry) {
	c := p.config
	switch setting.name() {
	case "select":
		c.Select = p.selectors(setting)
	case "extend-select":
		c.ExtendSelect = p.selectors(setting)
	case "ignore":
		c.Ignore = p.selectors(setting)
	case "exclude":
		for _, pattern := range p.list(setting) {
			c.Exclude = append(c.Exclude, p.glob(pattern))
		}
	case "per-file-ignores":
		for _, files := range p.table(setting) {
			c.PerFileIgnores = append(c.PerFileIgnores, PerFileIgnore{p.glob(files), p.selectors(files)})
		}
	case "severity":
		c.Severity = p.severities(setting)
	case "src":
		for _, folder := range p.list(setting) {
			c.Src = append(c.Src, p.resolve(folder.name()))
		}
	case "torch-version":
		c.TorchVersion = expect[string](p, setting, `a string, such as "2.4"`)
		p.check(setting, CheckTorchVersion(c.TorchVersion))
	case "distributed":
		c.Distributed = new(expect[bool](p, setting, "true or false"))
	case "baseline":
		c.Baseline = p.resolve(expect[string](p, setting, "a path, as a string"))
	case "min-coverage":
		c.MinCoverage = p.percentage(setting)
	case "speculative":
		c.Speculative = expect[bool](p, setting, "true or false")
	case "launches":
		lines := indexLines([]byte(p.text))
		for _, command := range p.list(setting) {
			c.Launches = append(c.Launches, Launch{command.name(), lines.line(command.keys)})
		}
	default:
		p.check(setting, CheckName("key", setting.name(), Keys))
	}
}

func (p *parser) check(at entry, err error) {
	if err != nil && p.fault == nil {
		p.fault = &Error{p.config.Path, indexLines([]byte(p.text)).line(at.keys), err.Error()}
	}
}

func expect[T any](p *parser, at entry, wanted string) T {
	value, ok := at.value.(T)
	if !ok {
		p.check(at, fmt.Errorf("`%s` must be %s", at.name(), wanted))
	}
	return value
}

func (p *parser) percentage(at entry) float64 {
	if whole, ok := at.value.(int64); ok {
		at.value = float64(whole)
	}
	number := expect[float64](p, at, "a number from 0 to 100")
	p.check(at, CheckPercentage("`"+at.name()+"`", number))
	return number
}

func (p *parser) table(at entry) []entry {
	table := expect[map[string]any](p, at, "a table")
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entries = append(entries, at.child(key, table[key]))
	}
	return entries
}

// list gives an entry named after each string of an array.
func (p *parser) list(at entry) []entry {
	const wanted = "a list of strings"
	var entries []entry
	for _, item := range expect[[]any](p, at, wanted) {
		entries = append(entries, at.child(expect[string](p, entry{at.keys, item}, wanted), item))
	}
	return entries
}

func (p *parser) selectors(at entry) []string {
	names := []string{}
	for _, item := range p.list(at) {
		p.check(item, CheckSelector(item.name(), p.rules))
		names = append(names, item.name())
	}
	return names
}

func (p *parser) glob(at entry) Glob {
	glob, err := NewGlob(filepath.Dir(p.config.Path), at.name())
	p.check(at, err)
	return glob
}

func (p *parser) severities(at entry) map[string]finding.Severity {
	severities := map[string]finding.Severity{}
	for _, rule := range p.table(at) {
		p.check(rule, CheckRule(rule.name(), p.rules))
		severity, err := ParseSeverity(expect[string](p, rule, `"error" or "warning"`))
		p.check(rule, err)
		severities[rule.name()] = severity
	}
	return severities
}

// ParseSeverity reads "error" or "warning".
func ParseSeverity(name string) (finding.Severity, error) {
	if name == finding.Error.String() {
		return finding.Error, nil
	}
	return finding.Warning, CheckName("severity", name, []string{finding.Error.String(), finding.Warning.String()})
}

func (p *parser) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(p.config.Path), path)
}
