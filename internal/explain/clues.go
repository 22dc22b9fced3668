package explain

import (
	"slices"
	"strings"
)

// crash is one error of a log, with what its message and its frames give away.
type crash struct {
	kind   *kind
	frames []frame
	// text is the log around the error, folded.
	text string
	// tensor is nil if the message describes none.
	tensor *tensor
	// refusal is nil unless the error is about devices, dtypes or shapes.
	refusal *refusal
	// parameters are those that the message names, folded.
	parameters []string
	// attribute is the one that a wrapper lacks, folded.
	attribute string
	// ofView says that the leaf was written through a view.
	ofView bool
}

// tensor is the one that was modified in place.
type tensor struct {
	// element is Float, Bool, Long and so on.
	element string
	shape   []string
	// node made the tensor; it is empty for one without a graph.
	node string
	// neverWritten says that it was saved at version 0.
	neverWritten bool
}

var (
	tensorClue = pattern(`\[(?:torch\.(?:\w+\.)?|CPU|CUDA|MPS)(\w+?)(?:Tensor|Type) \[([\d, ]*)\]\]` +
		`(?:, which is output \d+ of ([\w:]+),)? is at version \d+(?:; expected version (\d+))?`)
	parameterClue = pattern(`with name (\S+) has been marked|Parameters which did not receive grad for rank \d+: ([\w.]+(?:, [\w.]+)*)`)
	attributeClue = pattern(`DataParallel['’] object has no attribute ['‘]([\w*]+)['’]`)
)

func readCrash(k *kind, lines []string) *crash {
	text := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	c := &crash{kind: k, frames: framesOf(k, lines), text: fold(text), refusal: readRefusal(k, lines)}
	switch k {
	case changedInPlace:
		for _, match := range tensorClue().FindAllStringSubmatch(text, -1) {
			shape := strings.Fields(strings.ReplaceAll(match[2], ",", " "))
			c.tensor = &tensor{element: match[1], shape: shape, node: nodeName(match[3]), neverWritten: match[4] == "0"}
		}
	case readyTwice, unfinishedReduction:
		for _, match := range parameterClue().FindAllStringSubmatch(text, maxFrames) {
			for name := range strings.SplitSeq(match[1]+match[2], ",") {
				c.parameters = append(c.parameters, fold(name))
			}
		}
	case wrapperAttribute:
		for _, match := range attributeClue().FindAllStringSubmatch(text, -1) {
			c.attribute = fold(match[1])
		}
	case leafInPlace:
		c.ofView = strings.Contains(text, viewOfLeaf)
	}
	return c
}

const viewOfLeaf = "view of a leaf"

// nodeName drops what differs between releases: ReluBackward0, ReluBackward1 and Relu are one node.
func nodeName(name string) string {
	name = name[strings.LastIndexByte(name, ':')+1:]
	return strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "Backward")
}

// passesThrough reports whether some frame lies in a file whose path has one of the endings.
func (c *crash) passesThrough(endings ...string) bool {
	return slices.ContainsFunc(c.frames, func(f frame) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(fold(f.path), fold(ending)) })
	})
}

func (c *crash) inCollective() bool {
	return c.passesThrough("distributed_c10d.py", "c10d_logger.py") || c.awaits()
}

// awaits reports whether a leaf's error surfaced at the `wait()` of an asynchronous collective.
func (c *crash) awaits() bool {
	return c.kind == leafInPlace && slices.ContainsFunc(c.frames, func(f frame) bool { return f.isOwn() && strings.HasSuffix(f.code, "wait") })
}

// inCheckpoint reports whether the error came from a backward within the backward.
func (c *crash) inCheckpoint() bool {
	return c.passesThrough("torch/utils/checkpoint.py", "torch/autograd/function.py")
}

// surroundings are what a log says of how the job was started.
type surroundings struct {
	commands     []string
	launched     bool
	gloo         bool
	torchVersion string
}

var (
	launcherClue = pattern(`\[(?:rank|default)\d+\]:|torch[./\\]distributed[./\\](?:elastic|launch|run)|\btorchrun\b|accelerate[ ./\\](?:commands[./\\])?launch|deepspeed[./\\]launcher`)
	glooClue     = pattern(`ProcessGroupGloo|\[Gloo\]|gloo[/\\]transport|(?i:backend[=: '"]+gloo)`)
	versionClue  = pattern(`(?i)\b(?:py)?torch(?:\.__version__| version)?(?:==|[:=] ?|-| +)v?([12]\.\d+)\.\d`)

	commandStart = pattern(`(?:^|[\s$#>%!:=/\\` + "`" + `])((?:[A-Z][A-Z\d_]*=\S* +)*(?:python[\d.]*(?:\.exe)?|torchrun|accelerate launch|deepspeed|bash|sh) +\S.*)`)
	// subprocess and DeepSpeed print a command as a Python list.
	commandList = pattern(`\['[^']*python[\d.]*(?:\.exe)?'((?:, '[^']*')+)\]`)
)

func readSurroundings(text string, c *crash) surroundings {
	s := surroundings{
		launched: c.kind.distributed || c.inCollective() || launcherClue().MatchString(text),
		// No other backend writes in a way that autograd sees.
		gloo: c.kind == leafInPlace && c.inCollective() || glooClue().MatchString(text),
	}
	if match := versionClue().FindStringSubmatch(text); match != nil {
		s.torchVersion = match[1]
	}
	const maxCommands = 8
	for _, command := range slices.Backward(commandsIn(linesOf(text))) {
		if command = c.withFullScript(command); len(s.commands) < maxCommands && !slices.Contains(s.commands, command) {
			s.commands = append(s.commands, command)
		}
	}
	return s
}

func commandsIn(lines []string) (commands []string) {
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		for strings.HasSuffix(line, ` \`) && i+1 < len(lines) && len(line) < afterError {
			i++
			line = line[:len(line)-1] + strings.TrimSpace(lines[i])
		}
		if !strings.Contains(line, ".py") && !strings.Contains(line, ".sh") && !strings.Contains(line, " -m ") {
			continue
		}
		if match := commandList().FindStringSubmatch(line); match != nil {
			commands = append(commands, "python"+slashed(strings.ReplaceAll(strings.ReplaceAll(match[1], `\\`, `\`), ", '", " '")))
		} else if match := commandStart().FindStringSubmatch(line); match != nil {
			command, _, _ := strings.Cut(match[1], "`")
			commands = append(commands, slashed(strings.Replace(command, ".exe ", " ", 1)))
		}
	}
	return commands
}

// withFullScript names a command's script as the frames do, which tells it from its namesakes.
func (c *crash) withFullScript(command string) string {
	words := strings.Split(command, " ")
	for i, word := range words {
		for _, f := range c.frames {
			if strings.HasSuffix(f.path, "/"+strings.TrimPrefix(word, "./")) && !strings.Contains(f.path, " ") {
				words[i] = f.path
				return strings.Join(words, " ")
			}
		}
	}
	return command
}
