package settings

import (
	"path"
	"slices"
	"strings"
)

// containerSwitches are the long options of `docker run` and `docker exec` that take no value.
var containerSwitches = []string{
	"--rm", "--detach", "--interactive", "--tty", "--privileged", "--init", "--read-only", "--publish-all", "--quiet",
	"--no-deps", "--service-ports", "--build", "--remove-orphans", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy",
}

// contain reads what follows `docker`. The command in a container sees only the variables that it is given,
// and sees the project under the paths at which it is mounted.
func (sh *shell) contain(c command) {
	verb := slices.IndexFunc(c.words, func(word fragment) bool { return word.text == "run" || word.text == "exec" })
	if verb < 0 {
		return
	}
	inside := &state{input: c.state.input}
	var entrypoint []fragment
	var workdir string
	mounts := map[string]string{}
	for c = c.after(verb + 1); startsWithOption(c.words); c = c.after(1) {
		name, attached, isAttached := strings.Cut(c.words[0].text, "=")
		value := fragment{attached, c.words[0].at}
		if !isAttached && name != unknownMark && !slices.Contains(containerSwitches, name) && strings.Trim(name, "-ditPqT") != "" {
			c = c.after(1)
			value = c.words[0]
		}
		switch name {
		case "-e", "--env":
			if outer := c.state.variables[value.text]; outer.exported {
				inside.set(value.text, outer)
			}
			inside.exportAssignment(value)
		case "--entrypoint":
			entrypoint = []fragment{value}
		case "-w", "--workdir":
			workdir = value.text
		case "-v", "--volume":
			sh.mount(value.text, c.state, mounts)
		}
	}
	if workdir = throughMounts(workdir, mounts); strings.HasPrefix(workdir, rootMark) {
		inside.dir = sh.findFolder(workdir, inside)
	}
	c.words, c.state = slices.Concat(entrypoint, c.after(1).words), inside // The image's name is dropped.
	for i := range c.words {
		c.words[i].text = throughMounts(c.words[i].text, mounts)
	}
	sh.command(c)
}

// startsWithOption takes an unknown word for options if more of them follow, and else for the image.
func startsWithOption(words []fragment) bool {
	return len(words) > 1 && (strings.HasPrefix(words[0].text, "-") || words[0].text == unknownMark && strings.HasPrefix(words[1].text, "-"))
}

// mount notes a volume that is a folder of the project. A working folder that is not known is taken for the root.
func (sh *shell) mount(volume string, s *state, mounts map[string]string) {
	ends := strings.Split(volume, ":")
	if len(ends) < 2 || !isKnown(ends[0]) {
		return
	}
	if ends[0] == "." && s.dir == "" {
		ends[0] = rootMark
	}
	if folder := sh.findFolder(ends[0], s); folder != "" {
		mounts[path.Clean(ends[1])] = path.Join(rootMark, folder)
	}
}

// throughMounts translates a word, or its value after =, that is a path in a mounted folder of the project.
func throughMounts(word string, mounts map[string]string) string {
	start := strings.IndexByte(word, '=') + 1
	for inner := range upwards(word[start:]) {
		if outer, ok := mounts[inner]; ok {
			return word[:start] + outer + strings.TrimPrefix(path.Clean(word[start:]), inner)
		}
	}
	return word
}
