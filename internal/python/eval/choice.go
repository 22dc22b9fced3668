package eval

import (
	"gradvet/internal/guard"
	"gradvet/internal/precision"
)

// Choice is a value that differs between paths. Its guards exclude each other;
// where none holds there is no value. No alternative is itself a Choice.
type Choice struct{ Alternatives []Guarded }

// Guarded is a value on the paths where its guard holds.
type Guarded struct {
	Guard guard.Guard
	Value Value
}

// chooser collects the alternatives of a Choice.
type chooser struct {
	in           *Interp
	alternatives []Guarded
}

func (c *chooser) add(g guard.Guard, value Value) {
	if g == guard.False || value == nil {
		return
	}
	if choice, ok := value.(*Choice); ok {
		for _, alternative := range choice.Alternatives {
			c.add(c.in.Guards.And(g, alternative.Guard), alternative.Value)
		}
		return
	}
	for i := range c.alternatives {
		if known := &c.alternatives[i]; known.Value == value {
			known.Guard = c.in.Guards.Or(known.Guard, g)
			return
		}
	}
	if c.alternatives == nil {
		c.alternatives = c.in.slabs.guarded.Slice(2)[:0]
	}
	c.alternatives = append(c.alternatives, Guarded{g, value})
}

// partial keeps the paths without a value apart, among those where scope holds.
func (c *chooser) partial(scope guard.Guard) Value {
	guards := c.in.Guards
	kept := c.alternatives[:0]
	for _, alternative := range c.alternatives {
		if guards.Compatible(scope, alternative.Guard) {
			kept = append(kept, alternative)
		}
	}
	switch {
	case len(kept) == 0:
		return nil
	case len(kept) == 1 && guards.Implies(scope, kept[0].Guard):
		return kept[0].Value
	case c.in.tooWide(kept):
		return c.in.collapse(&Choice{kept}, scope)
	}
	return &Choice{kept}
}

// total is for results: a path without one would have raised, so it needs no keeping apart.
func (c *chooser) total() Value {
	switch len(c.alternatives) {
	case 0:
		return nil
	case 1:
		return c.alternatives[0].Value
	}
	if c.in.tooWide(c.alternatives) {
		return c.in.collapse(&Choice{c.alternatives}, c.in.path)
	}
	return &Choice{c.alternatives}
}

// tooWide reports whether a Choice costs more than it tells. Plain data that hangs on several opaque tests tells nothing.
func (in *Interp) tooWide(alternatives []Guarded) bool {
	if len(alternatives) > in.Policy.Alternatives {
		return true
	}
	undecided, guesses := 0, 0
	for _, alternative := range alternatives {
		if !isPlainData(alternative.Value) {
			return false
		}
		if count := in.Guards.Guesses(alternative.Guard); count > 0 {
			undecided, guesses = undecided+1, max(guesses, count)
		}
	}
	return undecided > in.Policy.DataAlternatives || undecided > 1 && !in.frame.isLibrary && (guesses > in.Policy.Guesses || in.inCheapMode())
}

func isPlainData(value Value) bool {
	switch value := value.(type) {
	case *Symbol:
		return value.Facts == nil && value.Path == ""
	case *Number:
		return true
	}
	return IsConstant(value)
}

// collapse narrows a wide Choice. It keeps the shipped program exact if it can.
func (in *Interp) collapse(choice *Choice, scope guard.Guard) Value {
	path := in.path
	in.path = scope
	defer func() { in.path = path }()
	if joined := in.Library.Join(choice); joined != nil {
		return joined
	}
	var shipped []Guarded
	rest := guard.False
	for _, alternative := range choice.Alternatives {
		if in.Guards.Shipped(alternative.Guard) != guard.False {
			shipped = append(shipped, alternative)
		} else {
			rest = in.Guards.Or(rest, alternative.Guard)
		}
	}
	if len(shipped) > in.Policy.Alternatives/2 {
		shipped, rest = in.objectsAmong(shipped, rest)
	}
	if len(shipped) == 0 || in.tooWide(shipped) {
		unknown := in.blame(in.Derived(choice), precision.Widened, "")
		unknown.NotNone = false
		return unknown
	}
	return &Choice{append(shipped, Guarded{rest, in.Lost(precision.Widened, "")})}
}

// objectsAmong keeps a few instances, which tell the most, and adds the other alternatives' guards to rest.
func (in *Interp) objectsAmong(alternatives []Guarded, rest guard.Guard) (kept []Guarded, _ guard.Guard) {
	const most = 2
	for _, alternative := range alternatives {
		if _, isObject := alternative.Value.(*Instance); isObject && len(kept) < most {
			kept = append(kept, alternative)
		} else {
			rest = in.Guards.Or(rest, alternative.Guard)
		}
	}
	return kept, rest
}

// Either returns yes where the condition holds, and no elsewhere.
func (in *Interp) Either(condition guard.Guard, yes, no Value) Value {
	switch condition = in.Simplify(condition); {
	case condition == guard.True || yes == no:
		return yes
	case condition == guard.False:
		return no
	}
	c := chooser{in: in}
	c.add(condition, yes)
	c.add(in.Guards.Not(condition), no)
	return c.partial(in.path)
}

// Bool turns a guard into a Python bool.
func (in *Interp) Bool(g guard.Guard) Value {
	if g = in.Simplify(g); g <= guard.True {
		return g == guard.True
	}
	return &Choice{[]Guarded{{g, true}, {in.Guards.Not(g), false}}}
}

// overwrite returns what a place holds after a write on the current paths.
func (in *Interp) overwrite(holder birth, old, value Value) Value {
	if old != nil && in.Library.Matters(old) {
		in.NoteProgress()
	}
	if old == value || in.Guards.Implies(holder.guard, in.path) {
		return value
	}
	c := chooser{in: in}
	written := in.Guards.Restrict(in.path, holder.guard)
	c.add(in.Guards.Not(written), old)
	c.add(written, value)
	return c.partial(holder.guard)
}

// Narrow drops the alternatives that the current paths exclude.
func (in *Interp) Narrow(value Value) Value {
	choice, ok := value.(*Choice)
	if !ok {
		return value
	}
	var buffer [12]Guarded
	kept := buffer[:0]
	for _, alternative := range choice.Alternatives {
		if in.Possible(alternative.Guard) {
			kept = append(kept, alternative)
		}
	}
	switch len(kept) {
	case 0:
		return nil
	case 1:
		return kept[0].Value
	case len(choice.Alternatives):
		return choice
	}
	return &Choice{append([]Guarded(nil), kept...)}
}

// present returns the condition under which there is a value.
func (in *Interp) present(value Value) guard.Guard {
	choice, ok := value.(*Choice)
	if !ok {
		return guard.Of(value != nil)
	}
	some := guard.False
	for _, alternative := range choice.Alternatives {
		some = in.Guards.Or(some, alternative.Guard)
	}
	return in.Simplify(some)
}

// OrElse fills in the paths on which there is no value.
func (in *Interp) OrElse(value Value, fallback func() Value) Value {
	switch present := in.present(value); present {
	case guard.True:
		return in.Narrow(value)
	case guard.False:
		return fallback()
	default:
		var other Value
		in.Branch(present, nil, func() { other = fallback() })
		return in.Either(present, value, other)
	}
}

// Alternatives lists what a value can be on the current paths.
func (in *Interp) Alternatives(value Value) []Guarded {
	switch value := in.Narrow(value).(type) {
	case nil:
		return nil
	case *Choice:
		return value.Alternatives
	default:
		return append(in.slabs.guarded.Slice(1)[:0], Guarded{guard.True, value})
	}
}

// Map applies f to each alternative of a value, under its guard, and joins the results.
func (in *Interp) Map(value Value, f func(Value) Value) Value {
	choice, ok := value.(*Choice)
	if !ok {
		if value == nil {
			return nil
		}
		return f(value)
	}
	entry, raised := in.path, in.raised
	c := chooser{in: in}
	for _, alternative := range choice.Alternatives {
		if in.Guards.Compatible(entry, alternative.Guard) {
			in.path = in.Guards.And(entry, alternative.Guard)
			c.add(alternative.Guard, f(alternative.Value))
		}
	}
	in.resume(entry, raised)
	return c.total()
}

// resume returns to the paths of an earlier moment, less those that have raised since.
func (in *Interp) resume(entry, raisedBefore guard.Guard) {
	if in.path = entry; in.raised != raisedBefore {
		in.path = in.Guards.Unless(entry, in.raised)
	}
}

// Each calls f for each alternative of a value, under its guard.
func (in *Interp) Each(value Value, f func(Value)) {
	in.Map(value, func(value Value) Value { f(value); return nil })
}

// Where returns the condition under which test holds for a value.
func (in *Interp) Where(value Value, test func(Value) guard.Guard) guard.Guard {
	if _, ok := value.(*Choice); !ok {
		return test(value)
	}
	holds := guard.False
	for _, alternative := range in.Alternatives(value) {
		holds = in.Guards.Or(holds, in.Guards.And(alternative.Guard, test(alternative.Value)))
	}
	return in.Simplify(holds)
}

// Plain returns the value that the shipped program has, for uses that cannot depend on a path.
func (in *Interp) Plain(value Value) Value {
	alternatives := in.Alternatives(value)
	for _, alternative := range alternatives {
		if in.Guards.Compatible(in.Guards.Shipped(in.path), in.Guards.Shipped(alternative.Guard)) {
			return in.Concrete(alternative.Value)
		}
	}
	if len(alternatives) > 0 {
		return in.Concrete(alternatives[0].Value)
	}
	return nil
}
