package eval

import "slices"

// journal is the heap's undo log. It holds what the running calls have overwritten in objects that are older than they.
type journal struct {
	// since is the clock's reading at the start of the innermost call; 0 if nothing is logged.
	since   int
	changes []change
}

// change is what one entry of a dict, or a whole list, held before a write.
type change struct {
	dict  *Dict
	at    int
	value Value
	list  *List
	items []Guarded
}

// mark is the state of a journal at the start of a call.
type mark struct{ since, began, length int }

func (j *journal) begin(clock int) mark {
	m := mark{j.since, clock, len(j.changes)}
	j.since = clock
	return m
}

// end keeps those of a call's changes that its caller may have to undo.
func (j *journal) end(m mark) {
	j.since = m.since
	kept := slices.DeleteFunc(j.changes[m.length:], func(c change) bool { return c.born() >= j.since })
	j.changes = j.changes[:m.length+len(kept)]
}

func (c change) born() int {
	if c.list != nil {
		return c.list.born.clock
	}
	return c.dict.born.clock
}

func (j *journal) noteEntry(d *Dict, at int, old Value) {
	if d.born.clock < j.since {
		j.changes = append(j.changes, change{dict: d, at: at, value: old})
	}
}

func (j *journal) noteList(list *List) {
	if list.born.clock < j.since {
		j.changes = append(j.changes, change{list: list, items: list.items})
	}
}

// rollBack undoes the writes since a mark. As the call would have gone on, each place that it changed becomes unknown.
func (in *Interp) rollBack(m mark, cause *Symbol) {
	type place struct {
		dict *Dict
		at   int
		list *List
	}
	undone := slices.Clone(in.journal.changes[m.length:])
	in.journal.changes = in.journal.changes[:m.length]
	seen := map[place]bool{}
	// The first change of a place has its value from before the call.
	for _, c := range undone {
		if seen[place{c.dict, c.at, c.list}] {
			continue
		}
		seen[place{c.dict, c.at, c.list}] = true
		if c.list != nil {
			c.list.items = slices.Clip(c.items)
			in.forget(c.list)
		} else if e := &c.dict.entries[c.at]; e.value != c.value {
			e.value = c.value
			in.setEntry(c.dict, c.at, in.unknownLike(cause))
		}
	}
}
