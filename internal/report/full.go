package report

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/source"
)

const (
	// noteWidth is fixed, so that the output does not depend on the terminal.
	noteWidth = 100
	// maxLineBytes is the longest line that is shown whole.
	maxLineBytes = 160
	// maxMarkedLines is the most lines that are shown of one span.
	maxMarkedLines = 4
)

// excerpt writes one finding in the full format.
type excerpt struct {
	*Report
	out *bufio.Writer
	// gutter is the width of line numbers.
	gutter int
}

func writeFull(out *bufio.Writer, r *Report) error {
	for paragraph := range strings.Lines(r.Explanation) {
		for _, line := range wrap(paragraph, noteWidth) {
			printf(out, "%s\n", Printable(line))
		}
	}
	if r.Explanation != "" && len(r.Findings) > 0 {
		printf(out, "\n")
	}
	for _, found := range r.Findings {
		e := excerpt{r, out, gutterWidth(found)}
		printf(out, "%s%s\n", r.label(found), r.Palette.Paint(Bold, ": "+found.Message))
		e.cause(found)
		e.trace(found.Trace)
		e.notes(notesOf(found))
		if len(found.Fixes) > 0 {
			e.fix(found.Fixes[0], found.At)
		}
		printf(out, "\n")
	}
	return nil
}

func gutterWidth(found check.Finding) int {
	spans := []source.Span{found.At}
	for _, step := range found.Trace {
		spans = append(spans, step.At)
	}
	for _, fix := range found.Fixes {
		for _, edit := range fix.Edits {
			spans = append(spans, edit.At)
		}
	}
	last := 0
	for _, at := range spans {
		last = max(last, at.File.Place(at.End).Line+maxMarkedLines)
	}
	return len(strconv.Itoa(last))
}

// cause shows the main place between its neighbouring lines.
func (e excerpt) cause(found check.Finding) {
	at := found.At
	e.heading("-->", at)
	first, last := linesOf(at)
	e.neighbour(at, first-1)
	e.marked(at, false, "^", styleOf(found.Severity), "")
	e.neighbour(at, last+1)
	e.row("", "|", "")
}

func (e excerpt) neighbour(at source.Span, number int) {
	if number < 1 || number > at.File.LineCount() {
		return
	}
	start, end := at.File.Line(number)
	if text := at.File.Written()[start:end]; strings.TrimSpace(text) != "" && inSameFileAndCell(at, source.Span{File: at.File, Start: start}) {
		shown, _, _ := window(text, 0, 0)
		e.row(strconv.Itoa(at.File.Place(start).Line), "|", Printable(shown))
	}
}

// trace shows the steps in the order that they run, under a heading for each file or cell that they enter.
func (e excerpt) trace(steps []finding.Step) {
	if len(steps) == 0 {
		return
	}
	printf(e.out, "%s\n", e.Palette.Paint(Cyan, "trace:"))
	for i, step := range steps {
		lineIsShown := false
		if i == 0 || !inSameFileAndCell(steps[i-1].At, step.At) {
			if i > 0 {
				e.row("", "|", "")
			}
			e.heading(":::", step.At)
		} else {
			previous, _ := linesOf(steps[i-1].At)
			first, _ := linesOf(step.At)
			lineIsShown = first == previous && fitsWhole(step.At.File, first)
			if first != previous && first != previous+1 {
				e.gap()
			}
		}
		e.marked(firstLineOf(step.At), lineIsShown, "-", Cyan, fmt.Sprintf("%d. %s", i+1, step.Message))
	}
	e.row("", "|", "")
}

// marked underlines a span on each of its lines, and labels the last.
func (e excerpt) marked(at source.Span, firstIsShown bool, mark string, style Style, label string) {
	first, last := linesOf(at)
	for number := first; number <= last; number++ {
		if last-first >= maxMarkedLines && number == first+maxMarkedLines/2 {
			e.gap()
			number = last
		}
		start, end := at.File.Line(number)
		text := at.File.Written()[start:end]
		from, to := at.Start-start, min(at.End, end)-start
		if number > first {
			from = min(len(text)-len(strings.TrimLeft(text, " \t")), to)
		}
		text, from, to = window(text, from, to)
		if number > first || !firstIsShown {
			e.row(strconv.Itoa(at.File.Place(start).Line), "|", Printable(text))
		}
		underline := strings.Repeat(mark, max(columns(text[from:to]), 1))
		if number == last && label != "" {
			underline += " " + label
		}
		if from < to || number == last {
			e.row("", "|", strings.Repeat(" ", columns(text[:from]))+e.Palette.Paint(style, underline))
		}
	}
}

func (e excerpt) notes(notes []note) {
	for _, note := range notes {
		lead := e.Palette.Paint(Bold, note.label+":")
		sign := "="
		for _, line := range wrap(note.text, noteWidth) {
			e.row("", sign, lead+" "+Printable(line))
			sign, lead = " ", strings.Repeat(" ", len(note.label)+1)
		}
	}
}

// fix shows each line that a fix changes, before and after.
func (e excerpt) fix(fix finding.Fix, shownAt source.Span) {
	label := "fix:"
	if !fix.Safe {
		label = "fix (unsafe):"
	}
	printf(e.out, "%s %s\n", e.Palette.Paint(Green, label), Printable(fix.Title))
	for _, hunk := range hunksOf(fix.Edits) {
		if !inSameFileAndCell(shownAt, hunk.at) {
			shownAt = hunk.at
			e.heading(":::", shownAt)
		}
		before, after := strings.Split(hunk.before, "\n"), strings.Split(hunk.after, "\n")
		number := hunk.at.File.Place(hunk.at.Start).Line
		for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
			before, after, number = before[1:], after[1:], number+1
		}
		for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		start, _ := hunk.at.File.Line(hunk.at.File.Position(hunk.at.Start).Line)
		e.changed(number, hunk.at.Start-start, "-", removed, before)
		e.changed(number, hunk.at.Start-start, "+", added, after)
	}
}

// changed cuts long lines around the byte where the change starts.
func (e excerpt) changed(number, focus int, sign string, style Style, lines []string) {
	for i, line := range lines {
		shown, _, _ := window(line, focus, focus)
		printf(e.out, "%s %s\n", e.Palette.Paint(Blue, fmt.Sprintf("%*d", e.gutter, number+i)), e.Palette.Paint(style, sign+" "+shown))
	}
}

// hunk is a run of whole lines under the edits that touch them.
type hunk struct {
	at            source.Span
	before, after string
}

func hunksOf(edits []finding.Edit) []hunk {
	edits = slices.SortedStableFunc(slices.Values(edits), finding.CompareEdits)
	var hunks []hunk
	for len(edits) > 0 {
		at := edits[0].At
		written := at.File.Written()
		start, end := at.File.Line(at.File.Position(at.Start).Line)
		after, done := "", start
		for ; len(edits) > 0 && edits[0].At.File == at.File && edits[0].At.Start <= end; edits = edits[1:] {
			edit := edits[0]
			after += written[done:max(done, edit.At.Start)] + edit.Text
			done = max(done, edit.At.End)
			_, end = at.File.Line(at.File.Position(done).Line)
		}
		hunks = append(hunks, hunk{at, written[start:end], after + written[done:end]})
	}
	return hunks
}

func (e excerpt) heading(arrow string, at source.Span) {
	printf(e.out, "%*s%s %s\n", e.gutter, "", e.Palette.Paint(Blue, arrow), Printable(e.place(at)))
	e.row("", "|", "")
}

func (e excerpt) gap() { printf(e.out, "%s\n", e.Palette.Paint(Blue, "...")) }

// row writes a line of text that is already printable.
func (e excerpt) row(number, sign, text string) {
	margin := e.Palette.Paint(Blue, fmt.Sprintf("%*s %s", e.gutter, number, sign))
	printf(e.out, "%s\n", strings.TrimRight(margin+" "+text, " "))
}

// linesOf gives the first and the last line of a span in its file's Text.
func linesOf(at source.Span) (first, last int) {
	end := at.End
	if end > at.Start && at.File.Text[end-1] == '\n' {
		end--
	}
	return at.File.Position(at.Start).Line, at.File.Position(end).Line
}

func firstLineOf(at source.Span) source.Span {
	_, end := at.File.Line(at.File.Position(at.Start).Line)
	at.End = min(at.End, end)
	return at
}

func inSameFileAndCell(a, b source.Span) bool {
	return a.File == b.File && a.File.Place(a.Start).Cell == b.File.Place(b.Start).Cell
}

func fitsWhole(file *source.File, number int) bool {
	start, end := file.Line(number)
	return end-start <= maxLineBytes
}

// window cuts a long line down to the part around the bytes from..to, and says where those are then.
func window(line string, from, to int) (string, int, int) {
	if len(line) <= maxLineBytes {
		return line, from, to
	}
	const ellipsis = "..."
	start := runeStart(line, max(0, min(from-maxLineBytes/4, len(line)-maxLineBytes)))
	end := runeStart(line, start+maxLineBytes)
	before, after := "", ""
	if start > 0 {
		before = ellipsis
	}
	if end < len(line) {
		after = ellipsis
	}
	shift := len(before) - start
	return before + line[start:end] + after, min(from, end) + shift, min(to, end) + shift
}

// runeStart moves an offset forward to the start of a character, or to the end.
func runeStart(text string, offset int) int {
	for offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset++
	}
	return min(offset, len(text))
}
