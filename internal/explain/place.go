package explain

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// drift is how many lines a frame may be off and still count as near.
const drift = 10

// placed is a frame in a file of the project.
type placed struct {
	frame
	file *listing
	// quoted is the line of the file that the frame's code shows, or 0 if there is none.
	quoted int
}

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

// quote finds the line that a frame shows. A long match, the right function and a near line all speak for one.
func (l *listing) quote(f frame) (best int) {
	const shortest, scrap, rightFunction = 3, 8, 20
	bestWorth := 0
	for line, code := range l.code {
		if len(code) < shortest || !strings.Contains(f.code, code) {
			continue
		}
		off := l.distance(f, line)
		// A scrap of the frame's code turns up anywhere.
		if off > drift && 2*len(code) < len(f.code) && (len(code) <= scrap || !strings.HasPrefix(f.code, code)) {
			continue
		}
		worth := 1000*min(len(code), 30) - 1000*min(off, drift) - min(off, 999)
		if l.inFunction(f, line) {
			worth += 1000 * rightFunction
		}
		if best == 0 || worth > bestWorth {
			best, bestWorth = line, worth
		}
	}
	return best
}

// namesake is a file of the project that a logged path may mean, with how well it fits that path's frames.
type namesake struct {
	frames []placed
	// shared counts the last parts of the two paths that agree.
	shared int
	// The others count frames: whose code the file has, has near their line, has at it; and whose function it has there.
	quoted, near, exact, inFunction int
}

// quoteAstray finds a frame's line among the code of all frames: ranks that print at once part a frame from its code.
func (l *listing) quoteAstray(f frame, allCode []string) (best int) {
	for line, code := range l.code {
		if code != "" && l.inFunction(f, line) && l.distance(f, line) <= drift && slices.Contains(allCode, code) &&
			(best == 0 || l.distance(f, line) < l.distance(f, best)) {
			best = line
		}
	}
	return best
}

func fit(file *listing, shared int, frames []frame, allCode []string) namesake {
	n := namesake{shared: shared}
	for _, f := range frames {
		p := placed{f, file, file.quote(f)}
		if f.path != "" && (p.quoted == 0 || !file.inFunction(f, p.quoted)) {
			p.quoted = cmp.Or(file.quoteAstray(f, allCode), p.quoted)
		}
		if p.quoted == 0 {
			// Without its code, or after an edit, a frame is known by its function.
			if f.path != "" && slices.Contains(file.functions, cmp.Or(f.function, "module")) {
				n.frames, n.inFunction = append(n.frames, p), n.inFunction+1
			}
			continue
		}
		n.frames, n.quoted = append(n.frames, p), n.quoted+1
		n.inFunction += one(file.inFunction(f, p.quoted))
		n.near += one(file.distance(f, p.quoted) <= drift)
		n.exact += one(file.distance(f, p.quoted) == 0)
	}
	return n
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// compareFits puts the better first. One line that agrees may be chance; several are not.
func compareFits(a, b namesake) int {
	untouched := func(n namesake) int { return one(n.exact > 1 && n.exact == len(n.frames)) }
	return cmp.Or(b.shared-a.shared, b.quoted-a.quoted, b.inFunction-a.inFunction, b.near-a.near, untouched(b)-untouched(a))
}

// sharedParts counts the names at the end of two paths that agree.
func sharedParts(a, b string) (count int) {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(left), len(right)) && sameName(left[len(left)-1-count], right[len(right)-1-count]) {
		count++
	}
	return count
}

// sameName forgives what Markdown does to __init__.py, and Windows to capitals.
func sameName(a, b string) bool {
	return a == b || fold(a) == fold(b) && fold(a) != "" && fold(a) != "py"
}

var libraryFolder = pattern(`(?:site|dist)-packages/|/[Ll]ib/python[\d.]+/|(?:^|/)(?:torch|runpy\.py)(?:/|$)`)

// inLibrary returns a path below the folder of installed packages, if it lies in one.
func inLibrary(logged string) (inner string, ok bool) {
	if _, inner, ok = strings.Cut(logged, "-packages/"); ok {
		return inner, true
	}
	return logged, libraryFolder().MatchString(logged)
}

// place finds the frames in a project's files. A frame that fits several files equally well is placed in each.
func place(frames []frame, files []string, read func(abs string) (*source.File, error)) (all []placed) {
	byPath := map[string][]frame{}
	var allCode []string
	for _, f := range frames {
		byPath[f.path], allCode = append(byPath[f.path], f), append(allCode, f.code)
	}
	listings := map[string]*listing{}
	for _, logged := range slices.Sorted(maps.Keys(byPath)) {
		var fits []namesake
		for _, abs := range files {
			shared, may := mayMean(logged, filepath.ToSlash(abs))
			if !may {
				continue
			}
			if listings[abs] == nil {
				file, err := read(abs)
				if err != nil {
					continue
				}
				listings[abs] = newListing(file)
			}
			if n := fit(listings[abs], shared, byPath[logged], allCode); len(n.frames) > 0 {
				fits = append(fits, n)
			}
		}
		slices.SortStableFunc(fits, compareFits)
		for _, n := range fits {
			if compareFits(n, fits[0]) == 0 {
				all = append(all, n.frames...)
			}
		}
	}
	return all
}

// mayMean reports whether a logged path can stand for a file. A cell may have been pasted from any file.
func mayMean(logged, abs string) (shared int, may bool) {
	if logged == "" {
		return one(path.Ext(abs) == ".ipynb"), true
	}
	if !sameName(path.Base(logged), path.Base(abs)) {
		return 0, false
	}
	shared = sharedParts(logged, abs)
	// The project itself may be installed.
	if inner, installed := inLibrary(logged); installed {
		return shared, shared > max(1, strings.Count(inner, "/"))
	}
	return shared, true
}

// How well a frame shows a place.
const (
	notShown = iota
	nearLine
	sameLine
	sameCode
	bestQuote
	exactQuote
)

func (p placed) shows(at source.Span) (best int) {
	if at.File == nil || at.File.Abs != p.file.Abs {
		return notShown
	}
	for line := at.File.Position(at.Start).Line; line <= at.File.Position(at.End).Line; line++ {
		off, grade := p.file.distance(p.frame, line), notShown
		switch {
		case line == p.quoted:
			grade = bestQuote + one(off == 0)
		case off > drift:
		case p.quoted != 0 && p.file.code[line] == p.file.code[p.quoted]:
			grade = sameCode
		case p.quoted != 0 && p.file.distance(p.frame, p.quoted) <= off:
		case off == 0 && (p.quoted == 0 || !p.file.inFunction(p.frame, p.quoted)):
			grade = sameLine
		case p.quoted == 0 && p.file.inFunction(p.frame, line):
			grade = nearLine
		}
		best = max(best, grade)
	}
	return best
}
