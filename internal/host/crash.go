package host

// Crash is what the log of a crash adds to the project's own word. The zero Crash adds nothing.
type Crash struct {
	// Gloo says that this was the backend.
	Gloo bool
	// Overrules says that the project's pins and its choice of backend are set aside.
	Overrules bool
}

// whyOpen is the remark on a condition about a version.
func (c Crash) whyOpen() string {
	if c.Overrules {
		return " (whatever is pinned or installed here)"
	}
	return " (no pin says which version is used)"
}
