package infer

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/optable"
)

// call is one operation whose result is being inferred. A rule reads its arguments as if each had one value;
// where one has several, solve runs the rule again for each.
type call struct {
	*State
	// name is the one that the user would say.
	name string
	traits
	// op is nil for an operation that is not in the table.
	op   *optable.Op
	args py.Args
	// result is what the call of an operation from the table returns.
	result py.Value
	// allOperands is nil until they are asked for.
	allOperands   []operand
	operandsWhole bool

	// guard is the condition for the alternatives that this run of the rule has taken.
	guard guard.Guard
	// forks holds the alternatives to take, in the order of reading. This run has passed the first depth of them.
	forks   []fork
	depth   int
	refusal *event.Refused
}

// fork is a read that had several alternatives.
type fork struct{ taken, count int }

// choose takes one of some guards that exclude each other, and returns its index; or -1 if none can hold.
func (c *call) choose(count int, guardOf func(int) guard.Guard) int {
	open := make([]int, 0, 16)
	for i := range count {
		if g := c.Guards.And(c.guard, guardOf(i)); c.In.Possible(g) {
			open = append(open, i)
			// If the runs do not suffice for all, the shipped program comes first.
			if last := len(open) - 1; last > 0 && c.Guards.Shipped(g) != guard.False && c.Guards.Shipped(guardOf(open[0])) == guard.False {
				open[0], open[last] = i, open[0]
			}
		}
	}
	switch len(open) {
	case 0:
		return -1
	case 1:
		return open[0]
	}
	if c.depth == len(c.forks) {
		c.forks = append(c.forks, fork{0, len(open)})
	}
	// A guard that is too costly becomes a vague one, and not the same in each run.
	if c.forks[c.depth].count != len(open) {
		return -1
	}
	chosen := open[c.forks[c.depth].taken]
	c.guard, c.depth = c.Guards.And(c.guard, guardOf(chosen)), c.depth+1
	return chosen
}

// backtrack moves on to the next combination of alternatives, and reports whether there is one.
func (c *call) backtrack() bool {
	for ; len(c.forks) > 0; c.forks = c.forks[:len(c.forks)-1] {
		last := &c.forks[len(c.forks)-1]
		if last.taken++; last.taken < last.count {
			return true
		}
	}
	return false
}

// holds splits the run on a condition.
func (c *call) holds(condition guard.Guard) bool {
	if condition <= guard.True {
		return condition == guard.True
	}
	sides := [2]guard.Guard{condition, c.Guards.Not(condition)}
	return c.choose(len(sides), func(i int) guard.Guard { return sides[i] }) == 0
}

// pick takes one case of a fact.
func pick[T meta.Aspect[T]](c *call, fact *meta.Fact[T]) (value T, origin *meta.Origin) {
	if fact != nil && fact.Else != nil {
		cases := make([]*meta.Fact[T], 0, 8)
		for one := range fact.Cases() {
			cases = append(cases, one)
		}
		at := c.choose(len(cases), func(i int) guard.Guard { return cases[i].Guard })
		if at < 0 {
			return value, nil
		}
		fact = cases[at]
	}
	if fact == nil {
		return value, nil
	}
	return fact.Value, fact.Origin
}

// value takes one alternative of an argument, as a constant if it amounts to one. It is nil for an argument that was not given.
func (c *call) value(v py.Value) py.Value {
	if option, ok := v.(*py.Option); ok {
		v = c.In.Expand(option)
	}
	if choice, ok := v.(*py.Choice); ok {
		at := c.choose(len(choice.Alternatives), func(i int) guard.Guard { return choice.Alternatives[i].Guard })
		if at < 0 {
			return c.In.Unknown()
		}
		return c.value(choice.Alternatives[at].Value)
	}
	if number, ok := v.(*py.Number); ok && number.Advances && c.In.Building == 0 {
		return number // the index of one pass stands for those of others
	}
	return c.In.Concrete(v)
}

// solve runs a rule for each combination of the alternatives that it reads, and logs what it refuses.
func solve[T meta.Aspect[T]](c *call, rule func(*call) (T, *meta.Origin)) *meta.Fact[T] {
	var unknown T
	cases, rest := caseList[T]{st: c.State}, guard.True
	c.forks = c.forks[:0]
	for runs := 1; ; runs++ {
		c.guard, c.depth, c.refusal = guard.True, 0, nil
		value, origin := rule(c)
		if c.refusal != nil {
			value, origin = unknown, nil
			c.logRefusal()
		}
		cases.add(c.guard, value, origin)
		if !c.backtrack() {
			return cases.fact()
		}
		if rest = c.Guards.Unless(rest, c.guard); runs == c.Limits.RuleRuns {
			cases.add(rest, unknown, nil)
			return cases.fact()
		}
	}
}

// check is solve for a rule without a result.
func check(c *call, rule func(*call)) {
	solve(c, func(c *call) (meta.DType, *meta.Origin) {
		rule(c)
		return 0, nil
	})
}
