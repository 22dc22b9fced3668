package heap

import (
	"slices"

	"gradvet/internal/python/py"
)

// journal is the heap's undo log. It holds what the running calls have overwritten in objects that are older than they.
type journal struct {
	// Since is the clock's reading at the start of the innermost call; 0 if nothing is logged.
	Since   int
	changes []change
}

// change is what one entry of a dict, or a whole list, held before a write.
type change struct {
	dict  *py.Dict
	at    int
	value py.Value
	list  *py.List
	items []py.Guarded
}

// mark is the state of a journal at the start of a call.
type mark struct{ since, began, length int }

func (j *journal) Begin(clock int) mark {
	m := mark{j.Since, clock, len(j.changes)}
	j.Since = clock
	return m
}

// End keeps those of a call's changes that its caller may have to undo.
func (j *journal) End(m mark) {
	j.Since = m.since
	kept := slices.DeleteFunc(j.changes[m.length:], func(c change) bool { return c.born() >= j.Since })
	j.changes = j.changes[:m.length+len(kept)]
}

func (c change) born() int {
	if c.list != nil {
		return c.list.Birth.Clock
	}
	return c.dict.Birth.Clock
}

func (j *journal) noteEntry(d *py.Dict, at int, old py.Value) {
	if d.Birth.Clock < j.Since {
		j.changes = append(j.changes, change{dict: d, at: at, value: old})
	}
}

func (j *journal) NoteList(list *py.List) {
	if list.Birth.Clock < j.Since {
		j.changes = append(j.changes, change{list: list, items: list.Items})
	}
}

// RollBack undoes the writes since a mark. As the call would have gone on, each place that it changed becomes unknown.
func (h *Heap) RollBack(m mark, cause *py.Symbol) {
	type place struct {
		dict *py.Dict
		at   int
		list *py.List
	}
	undone := slices.Clone(h.Journal.changes[m.length:])
	h.Journal.changes = h.Journal.changes[:m.length]
	seen := map[place]bool{}
	// The first change of a place has its value from before the call.
	for _, c := range undone {
		if seen[place{c.dict, c.at, c.list}] {
			continue
		}
		seen[place{c.dict, c.at, c.list}] = true
		if c.list != nil {
			c.list.Items = slices.Clip(c.items)
			h.Forget(c.list)
		} else if e := &c.dict.Entries[c.at]; e.Value != c.value {
			e.Value = c.value
			h.setEntry(c.dict, c.at, h.UnknownLike(cause))
		}
	}
}

// Undo puts back what was written since a mark, and ends it.
func (h *Heap) Undo(m mark) {
	for _, c := range slices.Backward(h.Journal.changes[m.length:]) {
		if c.list != nil {
			c.list.Items = slices.Clip(c.items)
		} else {
			c.dict.Entries[c.at].Value = c.value
		}
	}
	h.Journal.changes, h.Journal.Since = h.Journal.changes[:m.length], m.since
}
