package explain

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// damage is one thing that happens to a log on its way to a reader.
type damage struct {
	name  string
	apply func(log string, random *rand.Rand) string
}

var (
	loggedFrame = regexp.MustCompile(`(?m)^ *File "([^"]+)", line (\d+), in (.+)\n(?:    (.*)\n)?`)
	quotedPath  = regexp.MustCompile(`"/[^"]+\.py"`)
	caretLine   = regexp.MustCompile(`(?m)^ *[~^]+\n`)
	errorLine   = regexp.MustCompile(`(?m)^\w+Error: .*`)
	emphasis    = regexp.MustCompile(`__(\w+?)__|</?\w+>`)
)

func eachLine(log string, change func(line string) string) string {
	var changed strings.Builder
	for line := range strings.Lines(log) {
		changed.WriteString(change(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return changed.String()
}

func eachFrame(log string, change func(path string, line int, function, code string) string) string {
	return loggedFrame.ReplaceAllStringFunc(log, func(text string) string {
		parts := loggedFrame.FindStringSubmatch(text)
		line, _ := strconv.Atoi(parts[2])
		return change(parts[1], line, parts[3], parts[4])
	})
}

func tagged(log string, rank int) string {
	return eachLine(log, func(line string) string { return fmt.Sprintf("[rank%d]: %s", rank, line) })
}

// interleave lets the ranks take turns, each writing some bytes wherever the last one stopped.
func interleave(random *rand.Rand, ranks ...string) string {
	var mixed strings.Builder
	for len(ranks) > 0 {
		i := random.IntN(len(ranks))
		size := min(len(ranks[i]), 20+random.IntN(200))
		mixed.WriteString(ranks[i][:size])
		if ranks[i] = ranks[i][size:]; ranks[i] == "" {
			ranks = slices.Delete(ranks, i, i+1)
		}
	}
	return mixed.String()
}

func coloured(log string, _ *rand.Rand) string {
	log = eachFrame(log, func(path string, line int, function, code string) string {
		return fmt.Sprintf("  File \x1b[35m%q\x1b[0m, line \x1b[35m%d\x1b[0m, in \x1b[35m%s\x1b[0m\n    \x1b[1;31m%s\x1b[0m\n", path, line, function, code)
	})
	return strings.NewReplacer("Error", "Error\x1b[0m", " the ", " \x1b[38;5;241mthe\x1b[39m ").Replace(log)
}

func withProgress(log string, random *rand.Rand) string {
	const bar = "\rSteps:  12%|█▏        | 3/25 [00:04<00:31,  1.4s/it, loss=0.52]"
	return bar + eachLine(log, func(line string) string { return []string{"", "", bar, bar + "\n"}[random.IntN(4)] + line })
}

func withProse(log string, _ *rand.Rand) string {
	return "Hi! I ran main.py in Docker and, in line 3 of my notes, it worked. Now I get an Error:\n\n```\n" + log + "```\nWhat does loss.backward() want? Thanks!\n"
}

func asMarkdown(log string, _ *rand.Rand) string {
	return eachLine(log, func(line string) string { return emphasis.ReplaceAllString(strings.TrimSpace(line), "$1") })
}

func onWindows(log string, _ *rand.Rand) string {
	log = quotedPath.ReplaceAllStringFunc(log, func(path string) string { return `"C:\Users\A B` + strings.ReplaceAll(path[1:], "/", `\`) })
	return strings.ReplaceAll(log, "\n", "\r\n")
}

func linesOff(log string, random *rand.Rand) string {
	shift := []int{-3, -2, 2, 3, 5}[random.IntN(5)]
	return eachFrame(log, func(path string, line int, function, code string) string {
		return fmt.Sprintf("  File %q, line %d, in %s\n    %s\n", path, max(1, line+shift), function, code)
	})
}

// inJupyter runs main.py as a cell.
func inJupyter(log string, _ *rand.Rand) string {
	log = eachFrame(caretLine.ReplaceAllString(log, ""), func(path string, line int, function, code string) string {
		heading := fmt.Sprintf("File %s:%d", path, line)
		if strings.HasSuffix(path, "/main.py") {
			heading = fmt.Sprintf("Cell In[3], line %d", line)
		}
		if function != "<module>" {
			heading += ", in " + function + "(self, x)"
		}
		return fmt.Sprintf("%s\n    %3d # before\n--> %3d %s\n    %3d # after\n\n", heading, line-1, line, code, line+1)
	})
	return strings.ReplaceAll(log, "Traceback (most recent call last):", "RuntimeError                Traceback (most recent call last)")
}

func errorAlone(log string, _ *rand.Rand) string { return errorLine.FindString(log) }

func interleaved(log string, random *rand.Rand) string { return interleave(random, log, log, log) }

var damages = []damage{
	{"as printed", func(log string, _ *rand.Rand) string { return log }},
	{"rank prefixes", func(log string, _ *rand.Rand) string { return tagged(log, 0) + tagged(log, 1) }},
	{"interleaved", interleaved},
	{"colours", coloured},
	{"progress bars", withProgress},
	{"prose", withProse},
	{"Markdown", asMarkdown},
	{"Windows", onWindows},
	{"lines off", linesOff},
	{"Jupyter", inJupyter},
	{"many at once", func(log string, random *rand.Rand) string {
		log = asMarkdown(onWindows(linesOff(log, random), random), random)
		return withProse(withProgress(interleave(random, tagged(log, 0), tagged(log, 1)), random), random)
	}},
	{"error line alone", errorAlone},
}
