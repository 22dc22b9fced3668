package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"
	"unicode/utf8"

	"gradvet/internal/source"
)

// A configuration stays within these limits even with its aliases and references written out,
// so that a caller may walk it as a tree.
const (
	maxFileBytes   = 1 << 20
	maxValues      = 200_000
	maxDepth       = 100
	maxStringBytes = 1 << 16
	maxBases       = 200
)

// ErrBeyondLimits is wrapped by the error for a file that may be sound, and is often data rather than a configuration.
var ErrBeyondLimits = errors.New("it is not read")

var (
	errTooLarge = fmt.Errorf("larger than %d MiB, so %w", maxFileBytes>>20, ErrBeyondLimits)
	errTooMany  = fmt.Errorf("too many entries for a configuration, so %w", ErrBeyondLimits)
	errTooDeep  = fmt.Errorf("nested too deeply for a configuration, so %w", ErrBeyondLimits)
	errFormat   = errors.New("not a YAML, JSON or TOML file")
	errBases    = errors.New("its base files form a cycle or are too many")
)

// Load reads a configuration by its file's extension. It merges the files that a YAML
// one names in _BASE_; it leaves ${references} to Resolve.
func Load(p source.Project, path string) (*Value, error) {
	value, err := newLoader(p).load(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Fault says why a configuration file cannot be used. It is nil for a file that is missing, or is of another format.
func Fault(p source.Project, path string) error {
	_, err := newLoader(p).load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errFormat):
		return nil
	case errors.Is(err, source.ErrTooLarge):
		return errTooLarge
	}
	return err
}

// ParsedFiles keeps the values of files that many configurations include. It is safe for concurrent use.
type ParsedFiles struct{ byFile sync.Map }

func (p *ParsedFiles) yaml(file *source.File) (*Value, error) {
	parse, _ := p.byFile.LoadOrStore(file, sync.OnceValues(func() (*Value, error) { return parseYAML(file) }))
	return parse.(func() (*Value, error))()
}

func newLoader(p source.Project) *loader {
	return &loader{project: p, loaded: map[string]*Value{}, sizes: sizes{}}
}

type loader struct {
	project source.Project
	// loaded holds nil for a file that is being loaded, or that failed.
	loaded map[string]*Value
	sizes  sizes
}

func (l *loader) load(name string) (*Value, error) {
	if value, seen := l.loaded[name]; value != nil {
		return value, nil
	} else if seen || len(l.loaded) > maxBases {
		return nil, errBases
	}
	l.loaded[name] = nil
	file, err := l.project.Read(name)
	if err != nil {
		return nil, err
	}
	value, err := l.parse(file)
	if err != nil {
		return nil, err
	}
	if !l.sizes.fits(value) {
		return nil, errTooMany
	}
	l.loaded[name] = value
	return value, nil
}

func (l *loader) parse(file *source.File) (*Value, error) {
	switch path.Ext(file.Path) {
	case ".json":
		return parseJSON(file)
	case ".toml":
		return parseTOML(file)
	case ".yaml", ".yml":
		value, err := parseYAML(file)
		if names := value.Get("_BASE_"); names != nil {
			value = inherit(l.bases(file, names), value.without("_BASE_"))
		}
		return value, err
	}
	return nil, errFormat
}

// bases merges the files that a config builds on. The result is Partial if one cannot be had.
func (l *loader) bases(file *source.File, names *Value) *Value {
	merged := &Value{Kind: Map, At: names.At}
	for i, name := range names.list() {
		base, _ := l.load(path.Join(path.Dir(file.Path), name.String))
		if !base.is(Map) || i > maxBases || !l.sizes.fits(merged) {
			base = &Value{Kind: Map, Partial: true, At: names.At}
		}
		merged = Merge(merged, base)
	}
	return merged
}

func inherit(base, own *Value) *Value {
	if base.Partial {
		return Merge(base, own).partial()
	}
	return Merge(base, own)
}

// sizes measures values that share their parts as if they did not.
type sizes map[*Value]size

type size struct{ values, depth int }

func (s sizes) fits(v *Value) bool {
	measured := s.measure(v)
	return measured.values <= maxValues && measured.depth <= maxDepth
}

func (s sizes) measure(v *Value) size {
	total, known := s[v]
	if known || len(v.Items)+len(v.Entries) == 0 {
		return size{max(total.values, 1), total.depth}
	}
	add := func(child *Value) {
		part := s.measure(child)
		total = size{min(total.values+part.values, maxValues) + 1, max(total.depth, part.depth+1)}
	}
	for _, item := range v.Items {
		add(item)
	}
	for _, entry := range v.Entries {
		add(entry.Value)
	}
	s[v] = total
	return total
}

// FirstLine cuts a span at the end of its first line, and keeps it within its file.
func FirstLine(file *source.File, start, end int) source.Span {
	start = min(start, len(file.Text))
	end = min(max(end, start), len(file.Text), start+200)
	for i := start; i < end; i++ {
		if file.Text[i] == '\n' {
			end = i
		}
	}
	for end > start && end < len(file.Text) && !utf8.RuneStart(file.Text[end]) {
		end--
	}
	return source.Span{File: file, Start: start, End: end}
}

// IsConfig reports whether a file of this name can be a configuration. One in Python is run by the interpreter, not loaded.
func IsConfig(name string) bool {
	switch path.Ext(name) {
	case ".py", ".yaml", ".yml", ".json", ".toml":
		return true
	}
	return false
}
