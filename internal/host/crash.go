package host

// Crash is what the log of a crash says about the environment. The zero Crash adds nothing.
type Crash struct {
	// Gloo says that the job used the Gloo backend.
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
