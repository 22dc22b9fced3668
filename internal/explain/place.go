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

// namesake is a file of the project that a logged path may mean, with how well it fits that path's frames.
type namesake struct {
	frames []placed
	// shared counts the last parts of the two paths that agree.
	// surest is the most for any path of the log, which helps where other output has cut this one short.
	shared, surest int
	// quoted counts the frames whose code the file has; whole those whose line it has in full.
	quoted, whole int
	// near and exact count those whose code lies near their line, or at it; inFunction those whose function fits.
	near, exact, inFunction int
}

func fit(file *listing, shared int, frames []frame, allCode []string) namesake {
	n := namesake{shared: shared}
	for _, f := range frames {
		if shared > 1 && !slices.Contains(file.functions, f.function) {
			f.function = "" // The path is beyond doubt, so the name is garbled.
		}
		p := placed{f, file, file.quotedLine(f)}
		if f.path != "" && (p.quoted == 0 || !file.inFunction(f, p.quoted)) {
			p.quoted = cmp.Or(file.quotedLineElsewhere(f, allCode), p.quoted)
		}
		if p.quoted == 0 {
			// Without its code, or after an edit, a frame is known by its function.
			if f.path != "" && slices.Contains(file.functions, cmp.Or(f.function, "module")) {
				n.frames, n.inFunction = append(n.frames, p), n.inFunction+1
			}
			continue
		}
		n.frames, n.quoted = append(n.frames, p), n.quoted+1
		n.inFunction += oneIf(file.inFunction(f, p.quoted))
		n.whole += oneIf(strings.Contains(f.code, file.code[p.quoted]))
		n.near += oneIf(file.distance(f, p.quoted) <= drift)
		n.exact += oneIf(file.distance(f, p.quoted) == 0)
	}
	// Many projects have a train.py.
	if shared == 1 && n.quoted == 0 && !slices.ContainsFunc(frames, func(f frame) bool { return f.code == "" }) {
		return namesake{}
	}
	return n
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// compareFits puts the better first. One line that agrees may be chance; several are not.
func compareFits(a, b namesake) int {
	untouched := func(n namesake) int { return oneIf(n.exact > 1 && n.exact == len(n.frames)) }
	return cmp.Or(b.shared-a.shared, b.surest-a.surest, b.whole-a.whole, b.quoted-a.quoted, b.inFunction-a.inFunction, b.near-a.near, untouched(b)-untouched(a))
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
	listings, surest := map[string]*listing{}, map[string]int{}
	var candidates [][]namesake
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
				fits, surest[abs] = append(fits, n), max(surest[abs], shared)
			}
		}
		candidates = append(candidates, fits)
	}
	for _, fits := range candidates {
		for i := range fits {
			fits[i].surest = surest[fits[i].frames[0].file.Abs]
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
		return oneIf(path.Ext(abs) == ".ipynb"), true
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
			grade = bestQuote + oneIf(off == 0)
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
