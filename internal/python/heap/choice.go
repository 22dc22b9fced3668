package heap

import (
	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
)

// Chooser collects the alternatives of a Choice.
type Chooser struct {
	heap         *Heap
	Alternatives []py.Guarded
}

func (h *Heap) NewChooser() Chooser { return Chooser{heap: h} }

func (c *Chooser) Add(g guard.Guard, value py.Value) {
	if g == guard.False || value == nil {
		return
	}
	if choice, ok := value.(*py.Choice); ok {
		for _, alternative := range choice.Alternatives {
			c.Add(c.heap.Guards.And(g, alternative.Guard), alternative.Value)
		}
		return
	}
	for i := range c.Alternatives {
		if known := &c.Alternatives[i]; known.Value == value {
			known.Guard = c.heap.Guards.Or(known.Guard, g)
			return
		}
	}
	c.Alternatives = c.heap.GuardedSlab.Append(c.Alternatives, py.Guarded{Guard: g, Value: value})
}

// choiceOf keeps the slice that it is given.
func (h *Heap) choiceOf(alternatives []py.Guarded) *py.Choice {
	return h.choiceSlab.Copy(py.Choice{Alternatives: alternatives})
}

// Partial keeps the paths without a value apart, among those where scope holds.
func (c *Chooser) Partial(scope guard.Guard) py.Value {
	guards := c.heap.Guards
	kept := c.Alternatives[:0]
	for _, alternative := range c.Alternatives {
		if guards.Compatible(scope, alternative.Guard) {
			kept = append(kept, alternative)
		}
	}
	switch {
	case len(kept) == 0:
		return nil
	case len(kept) == 1 && guards.Implies(scope, kept[0].Guard):
		return kept[0].Value
	case c.heap.tooWide(kept):
		return c.heap.collapse(&py.Choice{Alternatives: kept}, scope)
	}
	return c.heap.choiceOf(kept)
}

// Total is for results: a path without one would have raised, so it needs no keeping apart.
func (c *Chooser) Total() py.Value {
	switch len(c.Alternatives) {
	case 0:
		return nil
	case 1:
		return c.Alternatives[0].Value
	}
	if c.heap.tooWide(c.Alternatives) {
		return c.heap.collapse(&py.Choice{Alternatives: c.Alternatives}, c.heap.Paths)
	}
	return c.heap.choiceOf(c.Alternatives)
}

// tooWide reports whether a Choice costs more than it tells. Plain data that hangs on several opaque tests tells nothing.
func (h *Heap) tooWide(alternatives []py.Guarded) bool {
	if len(alternatives) > h.Policy.Alternatives {
		return true
	}
	undecided, guesses := 0, 0
	for _, alternative := range alternatives {
		if !py.IsPlainData(alternative.Value) {
			return false
		}
		if count := h.Guards.Guesses(alternative.Guard); count > 0 {
			undecided, guesses = undecided+1, max(guesses, count)
		}
	}
	return undecided > h.Policy.DataAlternatives || undecided > 1 && h.client.Coarsens(guesses)
}

// collapse narrows a wide Choice. It keeps the shipped program exact if it can.
func (h *Heap) collapse(choice *py.Choice, scope guard.Guard) py.Value {
	path := h.Paths
	h.Paths = scope
	defer func() { h.Paths = path }()
	if joined := h.client.Join(choice); joined != nil {
		return joined
	}
	var shipped []py.Guarded
	rest := guard.False
	for _, alternative := range choice.Alternatives {
		if h.Guards.Shipped(alternative.Guard) != guard.False {
			shipped = append(shipped, alternative)
		} else {
			rest = h.Guards.Or(rest, alternative.Guard)
		}
	}
	if len(shipped) > h.Policy.Alternatives/2 {
		shipped, rest = h.objectsAmong(shipped, rest)
	}
	if len(shipped) == 0 || h.tooWide(shipped) {
		unknown := h.Blame(h.Derived(choice), precision.Widened, "")
		unknown.NotNone = false
		return unknown
	}
	return &py.Choice{Alternatives: append(shipped, py.Guarded{Guard: rest, Value: h.Lost(precision.Widened, "")})}
}

// objectsAmong keeps a few instances, which tell the most, and adds the other alternatives' guards to rest.
func (h *Heap) objectsAmong(alternatives []py.Guarded, rest guard.Guard) (kept []py.Guarded, _ guard.Guard) {
	const most = 2
	for _, alternative := range alternatives {
		if _, isObject := alternative.Value.(*py.Instance); isObject && len(kept) < most {
			kept = append(kept, alternative)
		} else {
			rest = h.Guards.Or(rest, alternative.Guard)
		}
	}
	return kept, rest
}

// Either returns yes where the condition holds, and no elsewhere.
func (h *Heap) Either(condition guard.Guard, yes, no py.Value) py.Value {
	switch condition = h.Simplify(condition); {
	case condition == guard.True || yes == no:
		return yes
	case condition == guard.False:
		return no
	}
	c := h.NewChooser()
	c.Add(condition, yes)
	c.Add(h.Guards.Not(condition), no)
	return c.Partial(h.Paths)
}

// Bool turns a guard into a Python bool.
func (h *Heap) Bool(g guard.Guard) py.Value {
	if g = h.Simplify(g); g <= guard.True {
		return g == guard.True
	}
	return h.choiceOf(h.GuardedSlab.Clone(py.Guarded{Guard: g, Value: true}, py.Guarded{Guard: h.Guards.Not(g), Value: false}))
}

// Overwrite returns what a place holds after a write on the current paths.
func (h *Heap) Overwrite(holder py.Birth, old, value py.Value) py.Value {
	if old != nil {
		h.client.Dropping(old)
	}
	if old == value || h.Guards.Implies(holder.Guard, h.Paths) {
		return value
	}
	c := h.NewChooser()
	written := h.Guards.Restrict(h.Paths, holder.Guard)
	c.Add(h.Guards.Not(written), old)
	c.Add(written, value)
	// What earlier passes have left on other paths must not blur a loop's index, or a test for the last pass goes both ways.
	if index, ok := value.(*py.Number); ok && index.Stage != py.NoStage && h.tooWide(c.Alternatives) {
		return &py.Choice{Alternatives: []py.Guarded{{Guard: h.Guards.Not(written), Value: h.Lost(precision.Widened, "")}, {Guard: written, Value: value}}}
	}
	return c.Partial(holder.Guard)
}

// Narrow drops the alternatives that the current paths exclude.
func (h *Heap) Narrow(value py.Value) py.Value {
	if choice, ok := value.(*py.Choice); ok {
		return h.narrow(choice)
	}
	return value
}

func (h *Heap) narrow(choice *py.Choice) py.Value {
	var buffer [12]py.Guarded
	kept := buffer[:0]
	for _, alternative := range choice.Alternatives {
		if h.Possible(alternative.Guard) {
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
	return h.choiceOf(h.GuardedSlab.Clone(kept...))
}

// Present returns the condition under which there is a value.
func (h *Heap) Present(value py.Value) guard.Guard {
	choice, ok := value.(*py.Choice)
	if !ok {
		return guard.Of(value != nil)
	}
	some := guard.False
	for _, alternative := range choice.Alternatives {
		some = h.Guards.Or(some, alternative.Guard)
	}
	return h.Simplify(some)
}

// OrElse fills in the paths on which there is no value.
func (h *Heap) OrElse(value py.Value, fallback func() py.Value) py.Value {
	switch present := h.Present(value); present {
	case guard.True:
		return h.Narrow(value)
	case guard.False:
		return fallback()
	default:
		var other py.Value
		h.Branch(present, nil, func() { other = fallback() })
		return h.Either(present, value, other)
	}
}

// Alternatives lists what a value can be on the current paths.
func (h *Heap) Alternatives(value py.Value) []py.Guarded {
	switch value := h.Narrow(value).(type) {
	case nil:
		return nil
	case *py.Choice:
		return value.Alternatives
	default:
		return h.GuardedSlab.Clone(py.Guarded{Guard: guard.True, Value: value})
	}
}

// Map applies f to each alternative of a value, under its guard, and joins the results.
func (h *Heap) Map(value py.Value, f func(py.Value) py.Value) py.Value {
	choice, ok := value.(*py.Choice)
	if !ok {
		if value == nil {
			return nil
		}
		return f(value)
	}
	entry, raised := h.Paths, h.Raised
	c := h.NewChooser()
	for _, alternative := range choice.Alternatives {
		if h.Guards.Compatible(entry, alternative.Guard) {
			h.Paths = h.Guards.And(entry, alternative.Guard)
			c.Add(alternative.Guard, f(alternative.Value))
		}
	}
	h.Resume(entry, raised)
	return c.Total()
}

// Resume returns to the paths of an earlier moment, less those that have raised since.
func (h *Heap) Resume(entry, raisedBefore guard.Guard) {
	if h.Paths = entry; h.Raised != raisedBefore {
		h.Paths = h.Guards.Unless(entry, h.Raised)
	}
}

// Each calls f for each alternative of a value, under its guard.
func (h *Heap) Each(value py.Value, f func(py.Value)) {
	h.Map(value, func(value py.Value) py.Value { f(value); return nil })
}

// Where returns the condition under which test holds for a value.
func (h *Heap) Where(value py.Value, test func(py.Value) guard.Guard) guard.Guard {
	if _, ok := value.(*py.Choice); !ok {
		return test(value)
	}
	holds := guard.False
	for _, alternative := range h.Alternatives(value) {
		holds = h.Guards.Or(holds, h.Guards.And(alternative.Guard, test(alternative.Value)))
	}
	return h.Simplify(holds)
}

// Plain returns the value that the shipped program has, for uses that cannot depend on a path.
func (h *Heap) Plain(value py.Value) py.Value {
	alternatives := h.Alternatives(value)
	for _, alternative := range alternatives {
		if h.Guards.Compatible(h.Guards.Shipped(h.Paths), h.Guards.Shipped(alternative.Guard)) {
			return h.Concrete(alternative.Value)
		}
	}
	if len(alternatives) > 0 {
		return h.Concrete(alternatives[0].Value)
	}
	return nil
}

// Defined narrows a value, and stands an unknown in for none.
func (h *Heap) Defined(value py.Value) py.Value {
	if value = h.Narrow(value); value == nil {
		return h.Unknown()
	}
	return value
}
