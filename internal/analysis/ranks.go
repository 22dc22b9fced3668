package analysis

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/summary"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Hangs is what a collective that some ranks miss leads to.
const Hangs = "The job hangs until its timeout, or a peer closes the connection"

// Split is a collective that a process reaches on one side of an atom, and that no process on the other side matches.
type Split struct {
	// Guard does not mention the atom.
	Guard      guard.Guard
	Collective *event.Collective
	// Side is 1 if the atom is true for those who reach it, and 0 otherwise.
	Side int
	// Never holds where the other side cannot reach the call at all, whatever the data.
	Never guard.Guard
	// Lead holds where the call is reached and no side has ended the program.
	Lead guard.Guard
	// Instead is the different collective that the other side goes on to, or nil.
	Instead *event.Collective
	// AtEnd says that it goes unmatched only where the last pass of its loops makes it.
	AtEnd bool
}

// RankAtoms lists the atoms in the guards of collectives that can differ between processes, one for each test in the source.
func (p *Pass) RankAtoms() (atoms []*guard.Atom) {
	const maxAtoms = 8
	places, guards := map[source.Span]bool{}, map[guard.Guard]bool{}
	for collective := range event.Of[event.Collective](p.Log) {
		if guards[collective.Guard] {
			continue
		}
		guards[collective.Guard] = true
		for _, literal := range p.Guards.Literals(collective.Guard) {
			if literal.PerRank && !places[literal.At] && (len(atoms) < maxAtoms || literal.Kind == guard.Rank) {
				places[literal.At] = true
				atoms = append(atoms, literal.Atom)
			}
		}
	}
	return atoms
}

// matching pairs the collectives of the two sides of one atom.
type matching struct {
	*Pass
	atom *guard.Atom
	// stopped holds the paths on which a side has ended the program, which ends the job.
	stopped [2]guard.Guard
	// callbacks holds the functions that only one side hands to unseen code.
	callbacks []*event.Callback
	// all has every unmatched collective so far; open those that the other side may still match.
	all, open, splits []Split
}

// Splits plays the collectives of the two sides of an atom against each other.
func (p *Pass) Splits(atom *guard.Atom) []Split {
	m := &matching{Pass: p, atom: atom}
	for callback := range event.Of[event.Callback](p.Log) {
		if sides := p.Guards.Sides(callback.Guard, atom); sides[0] != sides[1] {
			m.callbacks = append(m.callbacks, callback)
		}
	}
	for _, logged := range p.Log.All() {
		switch e := logged.(type) {
		case *event.Exit:
			if e.Stops {
				m.stop(p.Guards.Sides(e.Guard, atom))
			}
		case *event.Collective:
			m.meet(e)
		}
	}
	for _, split := range m.open {
		// The other ranks may match a barrier in a function that the run does not hold.
		if p.IsWhole() || !p.CutShort && split.Collective.Name != "barrier" {
			m.splits = append(m.splits, split)
		}
	}
	for i, split := range m.splits {
		// The other ranks' next forward matches a lone one, so it outlasts the loops only if their last pass makes it.
		if split.Collective.Name == event.ForwardCollective && (split.Instead == nil || split.Instead.Pass == nil) {
			m.splits[i].Guard, m.splits[i].AtEnd = p.withoutSchedulesThatMissTheEnd(split.Guard), true
		}
	}
	return m.splits
}

// withoutSchedulesThatMissTheEnd leaves out the paths on which a schedule fires in a last pass whose index is known not to fit.
func (p *Pass) withoutSchedulesThatMissTheEnd(g guard.Guard) guard.Guard {
	for _, literal := range p.Guards.Literals(g) {
		if literal.FailsAtEnd {
			g = p.Guards.Sides(g, literal.Atom)[0]
		}
	}
	return g
}

// NeedsCoincidence reports whether a claim needs a test in the loops around a moment to go its way in their last pass,
// and nothing shows that it does.
func (p *Pass) NeedsCoincidence(claim Claim, within event.Moment) bool {
	witness, _ := p.explain(claim)
	offBeat := claim.Guard
	for _, literal := range p.Guards.Literals(claim.Guard) {
		if literal.OpenAtEnd {
			offBeat = p.Guards.Sides(offBeat, literal.Atom)[0]
		}
	}
	return !p.Guards.Possible(offBeat) || slices.ContainsFunc(p.Guards.Needed(witness), func(literal guard.Literal) bool {
		return literal.Kind == guard.Opaque && isInLoops(literal.At, within.Pass) && !p.leadsToTraining(literal, witness)
	})
}

func isInLoops(at source.Span, pass *site.Pass) bool {
	for ; pass != nil; pass = pass.Outer {
		if loop := pass.At; loop != nil && loop.File == at.File && int(loop.Stmt.Extent().Start) <= at.Start && at.End <= int(loop.Stmt.Extent().End) {
			return true
		}
	}
	return false
}

func (m *matching) stop(sides [2]guard.Guard) {
	for side, g := range sides {
		m.stopped[side] = m.Guards.Or(m.stopped[side], m.Guards.Unless(g, sides[1-side]))
	}
}

func (m *matching) meet(collective *event.Collective) {
	guards := m.Guards
	sides := guards.Sides(collective.Guard, m.atom)
	for i := range m.open {
		split := &m.open[i]
		if split.Instead != nil || split.Collective.Name == collective.Name {
			continue
		}
		if g := guards.All(split.Guard, sides[0], sides[1]); guards.Possible(g) {
			split.Instead = collective
			m.splits = append(m.splits, *split)
			m.splits[len(m.splits)-1].Guard = g
		}
	}
	stopped := guards.Or(m.stopped[0], m.stopped[1])
	for side, reaches := range sides {
		if only := guards.Unless(guards.Unless(reaches, sides[1-side]), stopped); only != guard.False {
			only = guards.Unless(only, m.reachesUnseen(1-side, collective))
			never := guards.Not(guards.Sometimes(sides[1-side], Passing))
			m.add(Split{Guard: only, Collective: collective, Side: side, Never: never, Lead: guards.Unless(reaches, stopped)})
		}
	}
}

// reachesUnseen returns the paths on which one side alone hands unseen code a function that leads to a collective.
func (m *matching) reachesUnseen(side int, collective *event.Collective) (paths guard.Guard) {
	for _, callback := range m.callbacks {
		handed := callback.Definition.Function
		if slices.ContainsFunc(collective.Site.Stack(), func(at *site.Site) bool {
			return at.Function != nil && (at.Function == handed || summary.Of(handed).Calls.HasAny(at.Function.Name))
		}) {
			sides := m.Guards.Sides(callback.Guard, m.atom)
			paths = m.Guards.Or(paths, m.Guards.Unless(sides[side], sides[1-side]))
		}
	}
	return paths
}

func (m *matching) add(split Split) {
	const maxSplits = 48
	guards, collective := m.Guards, split.Collective
	// Loops are sampled, not counted, so each call counts once. DDP's broadcasts differ from pass to pass.
	for _, earlier := range m.all {
		if earlier.Side == split.Side && collective.Name != event.ForwardCollective &&
			earlier.Collective.Name == collective.Name && site.Same(earlier.Collective.Site, collective.Site) {
			split.Guard = guards.Unless(split.Guard, guards.Sometimes(earlier.Guard, Passing))
		}
	}
	if !guards.Possible(split.Guard) {
		return
	}
	m.all = append(m.all, split)
	for i := range m.open {
		if other := &m.open[i]; other.Side != split.Side && other.Collective.Name == collective.Name {
			mine, theirs := guards.Sometimes(split.Guard, Passing), guards.Sometimes(other.Guard, Passing)
			split.Guard, other.Guard = guards.Unless(split.Guard, theirs), guards.Unless(other.Guard, mine)
		}
	}
	if len(m.open) < maxSplits {
		m.open = append(m.open, split)
	}
	m.open = slices.DeleteFunc(m.open, func(open Split) bool { return !guards.Possible(open.Guard) })
}

// Collective words a collective.
func Collective(collective *event.Collective) string {
	if strings.Contains(collective.Name, " ") {
		return collective.Name
	}
	return "a collective `" + collective.Name + "`"
}
