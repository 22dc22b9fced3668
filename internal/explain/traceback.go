package explain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// pattern compiles on first use, so that the other commands do not pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// Colour codes, also where a paste lost or spelt out their first byte.
	colours     = pattern(`\x1b\[[0-9;?]*[A-Za-z]|\x1b\]8;[^\x1b\a]*(?:\x1b\\|\a)|(?:\\u001b|\\x1b|\\033|\^\[|\x{fffd}|\x{241b})?\[[0-9;]+m`)
	rankTag     = pattern(`\[(?:rank|default)\d+\]:`)
	progressBar = pattern(`(?:^[\w /]{1,30}:)? *\d+%\|[^|]*\|[^\]]*\]`)
	// Colab makes a link of each path.
	link = pattern(`\[([^\]\n]+)\]\(https?://[^)\n]*\)`)

	unescapeJSON = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n") })
)

// linesOf takes off what terminals and launchers add.
func linesOf(text string) (lines []string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.Contains(line, "[") {
			line = link().ReplaceAllString(rankTag().ReplaceAllString(colours().ReplaceAllString(line, ""), " "), "$1")
		}
		if strings.Contains(line, "%|") {
			line = progressBar().ReplaceAllString(line, "")
		}
		if strings.Contains(line, `File \"`) {
			lines = append(lines, strings.Split(unescapeJSON().Replace(line), "\n")...)
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// frame is one call of a traceback. Any part may be missing or garbled.
type frame struct {
	// path has forward slashes; it is empty for a notebook's cell.
	path string
	line int
	// function and code are folded. The code may have other output around it.
	function, code string
}

const (
	inFunction = `(?:,? +in\b *(?P<function>[\w<>*.\\]*))?`
	// Past these bounds a traceback tells nothing more.
	maxFrames    = 400
	maxCodeLines = 2
	maxCodeBytes = 240
)

var (
	frameStart = pattern(strings.Join([]string{
		`(?:Cell|Input) In ?\[[\d ]*\](?:, line (?P<line>\d+))?` + inFunction,
		`(?:<?ipython-input-[\w-]+>?(?:\.py)?|ipykernel_\d+[/\\]\d+\.py)(?:", line (?P<line>\d+))?` + inFunction,
		// Python's own.
		`["“](?P<path>[^"“”]+\.py)["”], line (?P<line>\d+)` + inFunction,
		// IPython's, Rich's and pytest's.
		`(?P<path>[^\s"│]+\.py)(?:(?::|, line )(?P<line>\d+)[,:]?)? +in +(?P<function>[\w<>*.\\]+)`,
		`File (?P<path>[^\s"]+\.py):(?P<line>\d+)` + inFunction,
	}, "|"))
	cellPath = pattern(`ipykernel_\d+/|ipython-input-`)
	// IPython and Rich print the lines around the call, and point at it.
	pointedLine   = pattern(`(?:-+>|-+&gt;|❱) *(\d+) (.*)`)
	numberedLine  = pattern(`^[\s│]*\d+(?: |$)`)
	exceptionLine = pattern(`\b((?:[A-Z]\w*)?(?:Error|Exception))(?:: |:?$)`)
)

// tracebacks follows the frames of a log, line by line. Where ranks print at once, their frames are pooled.
type tracebacks struct {
	frames []frame
	// open counts the tracebacks that have begun and not yet named their exception.
	open int
	// sinceEnd counts the lines since the last one did; it is 0 while frames are still coming.
	sinceEnd int
	// waiting is the first of the frames that the next code belongs to, and codeLines is how much they have got.
	waiting, codeLines int
}

func (t *tracebacks) read(line string) {
	if t.sinceEnd > 0 {
		t.sinceEnd++
	}
	t.open += strings.Count(line, "most recent call last")
	rest := 0
	if strings.Contains(line, ".py") || strings.Contains(line, " In") || strings.Contains(line, "ipython-input") {
		for _, match := range frameStart().FindAllStringSubmatchIndex(line, -1) {
			if rest > 0 {
				t.addCode(strings.TrimSuffix(strings.TrimSpace(line[rest:match[0]]), "File"))
			}
			t.addFrame(frameAt(line, match))
			rest = match[1]
		}
	}
	line = line[rest:]
	if rest > 0 && strings.HasPrefix(line, "(") {
		return // IPython's signature
	}
	exceptions := exceptionsIn(line)
	if len(exceptions) == 0 {
		t.addCode(line)
		return
	}
	t.addCode(line[:exceptions[0][0]])
	if t.open = max(0, t.open-len(exceptions)); t.open == 0 {
		t.sinceEnd = 1
	}
}

func exceptionsIn(line string) [][]int {
	if !strings.Contains(line, "Error") && !strings.Contains(line, "Exception") {
		return nil
	}
	return exceptionLine().FindAllStringSubmatchIndex(line, -1)
}

func frameAt(line string, match []int) (f frame) {
	for group, name := range frameStart().SubexpNames() {
		if match[2*group] < 0 {
			continue
		}
		switch text := line[match[2*group]:match[2*group+1]]; name {
		case "path":
			f.path = slashed(text)
		case "line":
			f.line = lineNumber(text)
		case "function":
			f.function = fold(text[strings.LastIndexByte(text, '.')+1:])
		}
	}
	if cellPath().MatchString(f.path) {
		f.path = ""
	}
	return f
}

// lineNumber reads at most nine digits, so that sums of line numbers cannot overflow. No digits give 0.
func lineNumber(digits string) int {
	line, _ := strconv.Atoi(digits[:min(len(digits), 9)])
	return line
}

func slashed(path string) string {
	return strings.ReplaceAll(strings.ReplaceAll(path, `\`, "/"), "/./", "/")
}

func (t *tracebacks) addFrame(f frame) {
	if t.sinceEnd > 0 {
		t.frames, t.sinceEnd = nil, 0
	}
	if len(t.frames) == maxFrames {
		t.frames = slices.Delete(t.frames, 0, maxFrames/2)
	}
	// Two ranks may print a frame each before either prints its code.
	if t.waiting = len(t.frames); t.waiting > 0 && t.frames[t.waiting-1].code == "" {
		t.waiting--
	}
	t.frames, t.codeLines = append(t.frames, f), 0
}

func (t *tracebacks) addCode(text string) {
	if len(t.frames) == 0 || t.sinceEnd > 0 {
		return
	}
	text = text[:min(len(text), maxCodeBytes)]
	if pointed := pointedLine().FindStringSubmatch(text); pointed != nil {
		last := &t.frames[len(t.frames)-1]
		last.line = lineNumber(pointed[1])
		last.code, t.codeLines = fold(pointed[2]), maxCodeLines
		return
	}
	code := fold(text)
	if t.codeLines == maxCodeLines || code == "" || isContext(text) {
		return
	}
	t.codeLines++
	for i := t.waiting; i < len(t.frames); i++ {
		t.frames[i].code += code
	}
}

// isContext tells the lines around a call, and another rank's heading, from the call.
func isContext(text string) bool {
	return numberedLine().MatchString(text) || strings.HasPrefix(strings.TrimSpace(text), "Traceback (")
}

// framesOf pools the frames of the tracebacks that end in an error of one kind.
func framesOf(k *kind, lines []string) (frames []frame) {
	// A wrapped message may take a few lines to reach a phrase.
	const messageLines = 4
	var t tracebacks
	var scanner scanner
	seen := map[frame]bool{}
	take := func() {
		for _, f := range t.frames {
			if !seen[f] && len(frames) < maxFrames {
				seen[f], frames = true, append(frames, f)
			}
		}
	}
	for _, line := range lines {
		t.read(line)
		names := false
		scanner.scan([]byte(line), func(found *kind, _ int) { names = names || found == k })
		if names && t.sinceEnd <= messageLines {
			take()
		}
	}
	if len(frames) == 0 && t.sinceEnd == 0 {
		take() // The error was quoted first, and the traceback below it.
	}
	return frames
}

// consequences are what launchers and process groups raise once a rank has failed.
var consequences = pattern(`(?i)ChildFailed|CalledProcess|Process(?:Raised|Exited)|SignalException|Dist\w+Error|nccl|gloo`)

// unknownException returns the class of the last exception that is of no known kind, and no consequence of another,
// and the lines up to it. If there is none, it returns all the lines.
func unknownException(lines []string) (class string, upTo []string) {
	for i, line := range slices.Backward(lines) {
		exceptions := exceptionsIn(line)
		if exceptions == nil {
			continue
		}
		class, message := line[exceptions[0][2]:exceptions[0][3]], line
		if i+1 < len(lines) && exceptionsIn(lines[i+1]) == nil {
			message += lines[i+1]
		}
		if class != "Error" && class != "Exception" && kindOf(message) == nil && !consequences().MatchString(line) {
			return class[:min(len(class), 80)], lines[:i+1]
		}
	}
	return "", lines
}

// lastFrames returns the frames of the last traceback that has any outside the installed packages, or else those of the last.
func lastFrames(lines []string) []frame {
	var t tracebacks
	var own []frame
	for _, line := range lines {
		if t.read(line); t.sinceEnd == 1 && slices.ContainsFunc(t.frames, frame.isOwn) {
			own = t.frames
		}
	}
	if own == nil || slices.ContainsFunc(t.frames, frame.isOwn) {
		return t.frames
	}
	return own
}

// isOwn reports whether a frame lies in neither Python's code nor an installed package.
func (f frame) isOwn() bool {
	_, installed := inLibrary(f.path)
	return !installed
}
