package settings

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gradvet/internal/source"
)

const selfEntry = "_self_"

// Hydra is what an application of Hydra 1.1 or later builds its configuration from.
type Hydra struct {
	// Dir is the project path of its config_path.
	Dir, Name string
	// DirIsUnknown says that Dir may be wrong. If it lacks the config, that is sought in the project.
	DirIsUnknown bool
	// Overrides are its command line, where --config-name replaces Name.
	Overrides []Word
	// Stored holds the configs of its ConfigStore, by their paths below Dir without a suffix.
	Stored map[string]StoredConfig
	// Parsed, if set, is shared with other applications of the project.
	Parsed *ParsedFiles
}

// StoredConfig is a config that the program made.
type StoredConfig struct {
	Content *Value
	Package string
}

// Compose builds the configuration, and leaves its references to Resolve.
// If a config that the defaults name is not in the project, the result is Partial.
func (h Hydra) Compose(p source.Project) (*Value, error) {
	c := &composer{project: p, paths: p.Paths(), dir: path.Clean(h.Dir), stored: h.Stored, choices: map[string]*Value{}, primary: h.Name, sizes: sizes{}}
	c.parsed = cmp.Or(h.Parsed, new(ParsedFiles))
	if name := strings.TrimSuffix(h.Name, ".yaml") + ".yaml"; h.DirIsUnknown && !c.paths.has(path.Join(c.dir, name)) {
		c.dir = cmp.Or(folderOfPrimary(c.paths, name), c.dir)
	}
	changes := c.readCommandLine(h.Overrides)
	if err := c.include(hydraDefault{config: c.primary}, c.appended, 0); err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(h.Dir, c.primary), err)
	}
	root := &Value{Kind: Map, At: c.primaryAt}
	for _, layer := range slices.Backward(c.layers) {
		root = Merge(root, layer)
	}
	for _, change := range changes {
		root = Override(root, change.Key, change.Value)
	}
	if root = root.without("hydra"); c.incomplete {
		root = root.partial()
	}
	return root, nil
}

// folderOfPrimary finds the folder with a config of some name, if all others of that name lie in its groups. Otherwise it gives "".
func folderOfPrimary(paths pathList, name string) string {
	var folders []string
	for _, file := range paths {
		if folder, found := strings.CutSuffix("/"+file, "/"+name); found {
			folders = append(folders, folder+"/")
		}
	}
	if len(folders) == 0 {
		return ""
	}
	top := slices.Min(folders)
	if slices.ContainsFunc(folders, func(folder string) bool { return !strings.HasPrefix(folder, top) }) {
		return ""
	}
	return path.Clean("." + top)
}

type composer struct {
	project   source.Project
	paths     pathList
	parsed    *ParsedFiles
	dir       string
	stored    map[string]StoredConfig
	primary   string
	primaryAt source.Span
	// choices holds the option that overrides a group's default, by group or group@package.
	choices map[string]*Value
	// appended holds the +group=option entries of the command line.
	appended []*Value
	// layers are gathered last first, so that an override is known before the default that it replaces.
	layers     []*Value
	incomplete bool

	sizes            sizes
	included, values int
}

// hydraDefault is one config of a defaults list.
type hydraDefault struct {
	// config is its path below the config folder.
	config string
	// target is where its content goes, unless its header may say otherwise.
	target        string
	targetIsGiven bool
}

// readCommandLine notes the choices of groups, and returns the changes of values; nil deletes.
func (c *composer) readCommandLine(words []Word) (changes []Entry) {
	for i, word := range words {
		key, text, hasValue := strings.Cut(word.Text, "=")
		if key == "--config-name" || key == "-cn" {
			if !hasValue && i+1 < len(words) {
				text = words[i+1].Text
			}
			c.primary = text
		}
		name := strings.TrimLeft(key, "+~")
		if name == "" || name[0] == '-' || strings.Contains(name, "*") || !hasValue && key[0] != '~' {
			continue
		}
		value := ParseScalar(text, word.At)
		if word.Partial || len(splitAtCommas(text)) > 1 { // a sweep
			value = &Value{At: word.At}
		}
		group, _, _ := strings.Cut(name, "@")
		switch isGroup := c.isGroup(group); {
		case !isGroup && key[0] == '~':
			changes = append(changes, Entry{name, nil})
		case !isGroup:
			changes = append(changes, Entry{name, value})
		case key[0] == '~':
			c.choices[name] = &Value{Kind: Null}
		case key[0] == '+':
			c.appended = append(c.appended, &Value{Kind: Map, Entries: []Entry{{name, value}}})
		default:
			c.choices[name] = value
		}
	}
	return changes
}

func (c *composer) isGroup(name string) bool {
	for config := range c.stored {
		if strings.HasPrefix(config, name+"/") {
			return true
		}
	}
	return len(c.paths.under(path.Join(c.dir, name))) > 0
}

// read gives a config's content, and the package that it names for itself. A file outweighs a stored config.
func (c *composer) read(config string) (content *Value, ownPackage string, err error) {
	name := path.Join(c.dir, config)
	if !c.paths.has(name) {
		name += ".yaml"
	}
	if stored, ok := c.stored[strings.TrimSuffix(config, ".yaml")]; ok && !c.paths.has(name) {
		return stored.Content, stored.Package, nil
	}
	if config == "" {
		return &Value{Kind: Map}, "", nil
	}
	file, err := c.project.Read(name)
	if err != nil {
		return nil, "", err
	}
	if content, err = c.parsed.yaml(file); err != nil {
		return nil, "", err
	}
	if c.values += c.sizes.measure(content).values; c.values > maxValues {
		return nil, "", errTooMany
	}
	return content, packageHeader(file.Text), nil
}

func (c *composer) include(d hydraDefault, extra []*Value, depth int) error {
	if c.included++; c.included > maxBases || depth > maxDepth/4 {
		return errBases
	}
	content, header, err := c.read(d.config)
	if err != nil {
		return err
	}
	if depth == 0 {
		c.primaryAt = content.At
	}
	if header != "" && !d.targetIsGiven {
		d.target = joinPackage("", header, d.config)
	}
	entries := slices.Clone(content.Get("defaults").list())
	if !slices.ContainsFunc(entries, func(v *Value) bool { return v.String == selfEntry }) {
		entries = append(entries, &Value{Kind: String, String: selfEntry})
	}
	for _, entry := range entries {
		c.noteOverride(d, entry)
	}
	for _, entry := range slices.Backward(append(entries, extra...)) {
		switch {
		case entry.String == selfEntry:
			if content.Kind == Map || content.Kind == List {
				c.layers = append(c.layers, Override(nil, d.target, content.without("defaults")))
			}
		case entry.Kind == String:
			config, target, _ := strings.Cut(entry.String, "@")
			c.includeChild(d, path.Dir(config), path.Base(config), target, false, depth)
		case len(entry.Entries) == 1:
			c.includeGroup(d, entry.Entries[0], depth)
		}
	}
	return nil
}

// groupEntry is the key of an entry such as `optional db@source: mysql`.
type groupEntry struct {
	group, target      string
	optional, override bool
}

func parseGroupEntry(key string) (e groupEntry) {
	for word := range strings.FieldsSeq(key) {
		e.optional, e.override = e.optional || word == "optional", e.override || word == "override"
		e.group, e.target, _ = strings.Cut(word, "@")
	}
	return e
}

// groupPath gives a group's folder below the config folder.
func (d hydraDefault) groupPath(group string) string {
	if absolute, ok := strings.CutPrefix(group, "/"); ok {
		return path.Clean(absolute)
	}
	return path.Join(path.Dir(d.config), group)
}

// choiceKey is what an override calls an entry of this config's defaults.
func (d hydraDefault) choiceKey(e groupEntry) string {
	group := d.groupPath(e.group)
	if target := d.childTarget(e.group, e.target, ""); target != strings.ReplaceAll(group, "/", ".") {
		return group + "@" + cmp.Or(target, "_global_")
	}
	return group
}

func (d hydraDefault) childTarget(group, given, config string) string {
	return joinPackage(d.target, cmp.Or(given, strings.ReplaceAll(group, "/", ".")), config)
}

func (c *composer) noteOverride(parent hydraDefault, entry *Value) {
	if len(entry.Entries) != 1 {
		return
	}
	if e := parseGroupEntry(entry.Entries[0].Key); e.override && c.choices[parent.choiceKey(e)] == nil {
		c.choices[parent.choiceKey(e)] = entry.Entries[0].Value
	}
}

func (c *composer) includeGroup(parent hydraDefault, entry Entry, depth int) {
	e := parseGroupEntry(entry.Key)
	if group := parent.groupPath(e.group); e.override || group == "hydra" || strings.HasPrefix(group, "hydra/") {
		return
	}
	for _, option := range slices.Backward(cmp.Or(c.choices[parent.choiceKey(e)], entry.Value).list()) {
		if name, ok := option.text(); ok && name != missing {
			c.includeChild(parent, e.group, name, e.target, e.optional, depth)
		} else {
			c.incomplete = true
		}
	}
}

func (c *composer) includeChild(parent hydraDefault, group, name, target string, optional bool, depth int) {
	config := path.Join(parent.groupPath(group), name)
	child := hydraDefault{config, parent.childTarget(group, target, config), target != ""}
	if err := c.include(child, nil, depth+1); err != nil && !optional {
		c.incomplete = true
	}
}

// packageHeader finds `# @package x` among the comments that open a file.
func packageHeader(text string) string {
	for line := range strings.Lines(text) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if words := strings.Fields(comment); isComment && len(words) == 2 && words[0] == "@package" {
			return words[1]
		} else if !isComment && len(words) > 0 {
			break
		}
	}
	return ""
}

func joinPackage(parent, relative, config string) string {
	keys := splitKeys(parent)
	for _, key := range splitKeys(relative) {
		switch key {
		case "_global_":
			keys = nil
		case "_here_":
		case "_group_":
			keys = splitKeys(strings.ReplaceAll(path.Dir(config), "/", "."))
		case "_name_":
			keys = append(keys, strings.TrimSuffix(path.Base(config), ".yaml"))
		default:
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ".")
}
