package guard_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"gradvet/internal/guard"
	"gradvet/internal/source"
)

// kinds mixes the Change atoms with the others, since a table orders them apart.
var kinds = []guard.Kind{
	guard.Opaque, guard.Change, guard.Environment, guard.Unproven, guard.Change,
	guard.Schedule, guard.Opaque, guard.Unproven, guard.Change,
}

// world gives each atom a value, by bit.
type world uint

func (w world) has(atom int) bool { return w>>atom&1 == 1 }

func atomsOf(kind guard.Kind) (mask world) {
	for i, k := range kinds {
		if k&kind != 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// worlds lists those in which at most one setting is changed.
var worlds = func() (all []world) {
	for w := range world(1) << len(kinds) {
		if changed := w & atomsOf(guard.Change); changed&(changed-1) == 0 {
			all = append(all, w)
		}
	}
	return all
}()

// formula is a guard beside its truth table.
type formula struct {
	guard guard.Guard
	holds [1 << 9]bool
}

func tabulate(g guard.Guard, holds func(world) bool) *formula {
	f := &formula{guard: g}
	for _, w := range worlds {
		f.holds[w] = holds(w)
	}
	return f
}

// some reports whether test holds in a world that differs from w in the free atoms alone.
func some(w, free world, test func(world) bool) bool {
	return slices.ContainsFunc(worlds, func(other world) bool { return other&^free == w&^free && test(other) })
}

type sample struct {
	*guard.Table
	t      *testing.T
	random *rand.Rand
	atoms  []guard.Guard
	// points holds the guard that is true in one world only.
	points map[world]guard.Guard
}

func forSamples(t *testing.T, test func(s *sample)) {
	for seed := range uint64(80) {
		s := &sample{Table: guard.NewTable(), t: t, random: rand.New(rand.NewPCG(seed, 0)), points: map[world]guard.Guard{}}
		s.Renew() // as for judging, when it takes far more to blur a guard
		for i, kind := range kinds {
			s.atoms = append(s.atoms, s.New(guard.Atom{Kind: kind, At: source.Span{Start: i}}))
		}
		for _, w := range worlds {
			s.points[w] = guard.True
			for i, atom := range s.atoms {
				s.points[w] = s.And(s.points[w], s.If(guard.Of(w.has(i)), atom, s.Not(atom)))
			}
		}
		if test(s); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func (s *sample) formula(depth int) *formula {
	if depth == 0 {
		i := s.random.IntN(len(kinds))
		return tabulate(s.atoms[i], func(w world) bool { return w.has(i) })
	}
	a, b := s.formula(depth-1), s.formula(s.random.IntN(depth))
	switch s.random.IntN(5) {
	case 0:
		return tabulate(s.And(a.guard, b.guard), func(w world) bool { return a.holds[w] && b.holds[w] })
	case 1:
		return tabulate(s.Or(a.guard, b.guard), func(w world) bool { return a.holds[w] || b.holds[w] })
	case 2:
		return tabulate(s.Unless(a.guard, b.guard), func(w world) bool { return a.holds[w] && !b.holds[w] })
	case 3:
		return tabulate(s.Not(a.guard), func(w world) bool { return !a.holds[w] })
	}
	c := s.formula(depth - 1)
	return tabulate(s.If(b.guard, a.guard, c.guard), func(w world) bool { return b.holds[w] && a.holds[w] || !b.holds[w] && c.holds[w] })
}

// expect checks a guard's truth table, and that no other guard has the same one.
func (s *sample) expect(name string, got guard.Guard, want func(world) bool) {
	s.t.Helper()
	rebuilt := guard.False
	for _, w := range worlds {
		if holds := s.And(got, s.points[w]) != guard.False; holds != want(w) {
			s.t.Errorf("%s is %v in world %09b", name, holds, w)
			return
		}
		if want(w) {
			rebuilt = s.Or(rebuilt, s.points[w])
		}
	}
	if rebuilt != got {
		s.t.Errorf("%s: equal conditions are different guards", name)
	}
}

func TestConnectives(t *testing.T) {
	forSamples(t, func(s *sample) {
		a, b := s.formula(5), s.formula(2)
		s.expect("the formula", a.guard, func(w world) bool { return a.holds[w] })
		s.expect("Shipped", s.Shipped(a.guard), func(w world) bool { return a.holds[w&^atomsOf(guard.Change)] })
		if want := !slices.ContainsFunc(worlds, func(w world) bool { return a.holds[w] && !b.holds[w] }); s.Implies(a.guard, b.guard) != want {
			t.Errorf("Implies is not %v", want)
		}
		if want := slices.ContainsFunc(worlds, func(w world) bool { return a.holds[w] && b.holds[w] }); s.Compatible(a.guard, b.guard) != want {
			t.Errorf("Compatible is not %v", want)
		}
	})
}

func TestRestrictAgreesWhereItMust(t *testing.T) {
	forSamples(t, func(s *sample) {
		f, care := s.formula(4), s.formula(3)
		s.expect("Restrict", s.And(s.Restrict(f.guard, care.guard), care.guard), func(w world) bool { return f.holds[w] && care.holds[w] })
	})
}

func TestQuantifiers(t *testing.T) {
	forSamples(t, func(s *sample) {
		const chosen = guard.Opaque | guard.Schedule
		f, free := s.formula(5), atomsOf(chosen)
		holds, fails := func(w world) bool { return f.holds[w] }, func(w world) bool { return !f.holds[w] }
		s.expect("Sometimes", s.Sometimes(f.guard, chosen), func(w world) bool { return some(w, free, holds) })
		s.expect("Always", s.Always(f.guard, chosen), func(w world) bool { return !some(w, free, fails) })
		s.expect("Exists", s.Exists(f.guard, func(*guard.Atom) bool { return true }), func(w world) bool {
			return some(w, ^atomsOf(guard.Change), holds)
		})
		s.expect("Given", s.Given(f.guard, s.atoms[2], true), func(w world) bool { return f.holds[w|1<<2] })
		depends := slices.ContainsFunc(worlds, func(w world) bool { return holds(w) && some(w, free, fails) })
		if s.Mentions(f.guard, chosen) != depends {
			t.Errorf("Mentions is not %v", depends)
		}
	})
}

func (f *formula) proven(w, confirmed world) bool {
	return !some(w|confirmed, atomsOf(guard.Unproven)&^confirmed, func(w world) bool { return !f.holds[w] })
}

func TestProvenHoldsWhateverIsUnconfirmed(t *testing.T) {
	forSamples(t, func(s *sample) {
		f := s.formula(5)
		s.expect("Proven", s.Proven(f.guard), func(w world) bool { return f.proven(w, 0) })
		s.Confirm(s.atoms[3])
		s.expect("Proven after Confirm", s.Proven(f.guard), func(w world) bool { return f.proven(w, 1<<3) })
	})
}

func TestWitnessIsEnough(t *testing.T) {
	forSamples(t, func(s *sample) {
		f := s.formula(5)
		fails := func(w world) bool { return !f.proven(w, 0) }
		witness, ok := s.Explain(f.guard)
		if possible := slices.ContainsFunc(worlds, func(w world) bool { return !fails(w) }); ok != possible {
			t.Errorf("Explain reports %v", ok)
		}
		if !ok {
			return
		}
		var chosen world
		free, guesses := ^atomsOf(guard.Change), 0
		for _, literal := range witness.Literals {
			if free &^= 1 << literal.At.Start; literal.Value {
				chosen |= 1 << literal.At.Start
			}
			if literal.IsGuess {
				guesses++
			}
		}
		if some(chosen, free, fails) {
			t.Errorf("the guard can fail under its witness %09b", chosen)
		}
		if witness.Guesses != guesses {
			t.Errorf("%d guesses are counted as %d", guesses, witness.Guesses)
		}
	})
}

func TestWitnessIsTheLeastDemanding(t *testing.T) {
	for _, c := range []struct{ easier, harder guard.Kind }{
		{guard.Schedule, guard.Environment}, {guard.Environment, guard.Change}, {guard.Change, guard.Opaque},
	} {
		table := guard.NewTable()
		witness, _ := table.Explain(table.Or(table.New(guard.Atom{Kind: c.easier}), table.New(guard.Atom{Kind: c.harder})))
		if len(witness.Literals) != 1 || witness.Literals[0].Kind != c.easier {
			t.Errorf("kind %d or kind %d: got %+v", c.easier, c.harder, witness.Literals)
		}
	}
}

func TestLeadsAreNotGuesses(t *testing.T) {
	table := guard.NewTable()
	test := func(at int) guard.Guard { return table.New(guard.Atom{Kind: guard.Opaque, At: source.Span{Start: at}}) }
	first, second, firstAgain := test(1), test(2), test(1)
	both := table.And(first, second)
	for name, c := range map[string]struct {
		guard guard.Guard
		leads []guard.Guard
		want  int
	}{
		"no lead":                          {both, nil, 2},
		"one test leads there":             {both, []guard.Guard{first}, 1},
		"both lead there":                  {both, []guard.Guard{both}, 0},
		"two leads may exclude each other": {both, []guard.Guard{first, second}, 1},
		"the other outcome leads there":    {both, []guard.Guard{table.Not(first)}, 2},
		"one test in two passes":           {table.And(first, firstAgain), nil, 1},
		"a test that must change":          {table.Unless(first, firstAgain), nil, 2},
		"a vague test":                     {table.New(guard.Atom{Kind: guard.Opaque, Vague: true}), nil, 2},
	} {
		if witness, ok := table.Explain(c.guard, c.leads...); !ok || witness.Guesses != c.want {
			t.Errorf("%s: %d guesses, want %d", name, witness.Guesses, c.want)
		}
	}
}

func TestRuleOut(t *testing.T) {
	table := guard.NewTable()
	refused, allowed := table.New(guard.Atom{Kind: guard.Change}), table.New(guard.Atom{Kind: guard.Change})
	table.RuleOut(refused)
	if _, explained := table.Explain(refused); explained || table.Possible(refused) || !table.Possible(allowed) {
		t.Error("only the refused setting should be gone")
	}
	if table.RuleOut(table.Not(allowed)); !table.Possible(table.Not(allowed)) {
		t.Error("the shipped settings were ruled out")
	}
}

// An exact diagram of this guard has 2^30 nodes.
func TestWhatIsTooComplexCannotBeProven(t *testing.T) {
	table := guard.NewTable()
	atoms := make([]guard.Guard, 60)
	for i := range atoms {
		atoms[i] = table.New(guard.Atom{Kind: guard.Environment})
	}
	impossible := guard.False
	for i, atom := range atoms[:30] {
		impossible = table.Or(impossible, table.And(atom, atoms[30+i]))
	}
	for _, atom := range atoms[:30] {
		impossible = table.Unless(impossible, atom)
	}
	if witness, ok := table.Explain(impossible); ok && witness.Guesses < 2 {
		t.Errorf("a contradiction holds with %d guesses", witness.Guesses)
	}
}

func TestBudgetEndsAndRenews(t *testing.T) {
	table := guard.NewTable()
	fresh := func() guard.Guard { return table.New(guard.Atom{Kind: guard.Opaque}) }
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, guard.ErrTooComplex) {
			t.Fatalf("ended with %v", err)
		}
		table.Renew()
		if a, b := fresh(), fresh(); !table.Implies(table.And(a, b), a) || table.Implies(a, b) {
			t.Error("the table is unsound after a new budget")
		}
	}()
	atoms := make([]guard.Guard, 3000)
	for i := range atoms {
		atoms[i] = fresh()
		for _, older := range atoms[:i] {
			table.And(older, atoms[i])
		}
	}
}
