package source

// Project is one consistent view of a source tree. It is safe for concurrent use.
type Project interface {
	// Paths lists the files that the analysis may want, sorted and relative to
	// the root: Python, notebooks, shell and Slurm scripts, YAML, JSON, TOML,
	// Markdown, setup.cfg and requirement files.
	Paths() []string
	// Read decodes a file. The error says why it cannot be used, in words fit for the user.
	Read(path string) (*File, error)
}
