package explain

import (
	"math"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// listing is a file as frames are compared with it. Both lists are folded, and indexed by line number.
type listing struct {
	*source.File
	code, functions []string
}

func newListing(file *source.File) *listing {
	type scope struct {
		indent int
		name   string
	}
	l := &listing{File: file, code: []string{""}, functions: []string{""}}
	scopes := []scope{{-1, "module"}}
	for line := range strings.SplitSeq(file.Text, "\n") {
		text := strings.TrimLeft(line, " \t")
		indent := len(line) - len(text)
		for text != "" && !strings.ContainsAny(text[:1], "#)") && indent <= scopes[len(scopes)-1].indent {
			scopes = scopes[:len(scopes)-1]
		}
		if rest, defines := strings.CutPrefix(strings.TrimPrefix(text, "async "), "def "); defines {
			name, _, _ := strings.Cut(rest, "(")
			scopes = append(scopes, scope{indent, fold(name)})
		}
		text, _, _ = strings.Cut(text, "#")
		l.code, l.functions = append(l.code, fold(text)), append(l.functions, scopes[len(scopes)-1].name)
	}
	return l
}

// distance counts lines as the frame does: in a notebook, from the start of the cell.
func (l *listing) distance(f frame, line int) int {
	start, _ := l.Line(line)
	off := l.Place(start).Line - f.line
	return max(off, -off)
}

func (l *listing) inFunction(f frame, line int) bool {
	return f.function == "" || f.function == "cell" || f.function == l.functions[line]
}

// quotedLine finds the line that a frame shows. A long match, the right function and a near line all speak for one.
func (l *listing) quotedLine(f frame) (best int) {
	// Lengths of folded code: the least that counts, the most that may agree by chance, and the most that adds to a match.
	const shortest, scrap, longest = 3, 8, 30
	// What a whole line and the right function are worth, in bytes of code that agree.
	const wholeLine, rightFunction = 5, 20
	bestWorth := 0
	for line, code := range l.code {
		length := len(code)
		if !strings.Contains(f.code, code) {
			length = sharedStart(f.code, code)
		}
		if length < shortest {
			continue
		}
		off := l.distance(f, line)
		// Other output, or an edit, may have taken the end of the line.
		if length < len(code) && (length <= scrap || off > drift) {
			continue
		}
		// A scrap of the frame's code turns up anywhere.
		if off > drift && 2*len(code) < len(f.code) && (len(code) <= scrap || !strings.HasPrefix(f.code, code)) {
			continue
		}
		worth := min(length, longest) + wholeLine*oneIf(length == len(code)) + rightFunction*oneIf(l.inFunction(f, line)) - min(off, drift)
		worth = 1000*worth - min(off, 999) // The distance breaks ties.
		if best == 0 || worth > bestWorth {
			best, bestWorth = line, worth
		}
	}
	return best
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// areAlternatives reports whether two lines lie in different arms of one `if`.
func (l *listing) areAlternatives(a, b int) (apart bool) {
	outermost := math.MaxInt
	for line := min(a, b) + 1; line <= max(a, b); line++ {
		start, end := l.Line(line)
		text := strings.TrimLeft(l.Text[start:end], " \t")
		if indent := end - start - len(text); l.code[line] != "" && indent <= outermost {
			continues := strings.HasPrefix(text, "else:") || strings.HasPrefix(text, "elif ")
			outermost, apart = indent, continues && (apart || indent < outermost)
		}
	}
	return apart
}

// quotedLineElsewhere finds a frame's line among the code of all frames: ranks that print at once part a frame from its code.
func (l *listing) quotedLineElsewhere(f frame, allCode []string) (best int) {
	for line, code := range l.code {
		if code != "" && l.inFunction(f, line) && l.distance(f, line) <= drift && slices.Contains(allCode, code) &&
			(best == 0 || l.distance(f, line) < l.distance(f, best)) {
			best = line
		}
	}
	return best
}
