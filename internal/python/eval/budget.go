package eval

import (
	"context"
	"slices"

	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// Most of a project's code logs, loads data or saves files: many undecided branches, and nothing that bears on
// a finding. Such a call first goes on in cheap mode. If it still costs too much it is abandoned, and the run goes on.

// cost is an amount of work.
type cost struct{ steps, guardWork int }

func (c cost) effort() int { return precision.Effort(c.steps, c.guardWork) }

func (c cost) plus(other cost) cost {
	return cost{c.steps + other.steps, c.guardWork + other.guardWork}
}

func (c cost) minus(other cost) cost {
	return cost{c.steps - other.steps, c.guardWork - other.guardWork}
}

// meter counts what a run spends.
type meter struct {
	ctx           context.Context
	steps, budget int
	// progress is the cost of the run when it last did something that bears on findings.
	progress cost
	// parsedAt is the number of steps at which the program last parsed its options.
	parsedAt int
	// nextReview is the effort at which the running calls are next held against their limits.
	nextReview int
	// abandoning is the call that is being left, or nil. Until it has returned, the project's statements do nothing.
	abandoning *frame
	aside      aside
	// idleCalls counts, for each function, the calls that cost much and gave nothing of note.
	idleCalls map[callKind]int
	// lookedUpAt has, for each name that the project gave to getattr, the number of steps at which it last did.
	lookedUpAt map[string]int
}

// callKind is a function, in one of the library's two states. A call that was idle in one may not be in the other.
type callKind struct {
	function *syntax.Function
	watched  bool
	// selector is an argument by which the call looked up what to run, as a dispatcher of callbacks does. Another runs other code.
	selector string
}

// kindOfCall is for a call that has run.
func (in *Interp) kindOfCall(f *frame, args py.Args) callKind {
	kind := callKind{function: f.Function.Syntax, watched: in.Library.IsWatching()}
	for _, value := range args.Values() {
		if name, ok := value.(string); ok && in.lookedUpAt[name] > f.beganAt {
			kind.selector = name
		}
	}
	return kind
}

// idleCallsLike counts the earlier idle calls that say something about a new one.
func (in *Interp) idleCallsLike(function *py.Function, args py.Args) int {
	if len(in.idleCalls) == 0 {
		return 0
	}
	kind := callKind{function: function.Syntax, watched: in.Library.IsWatching()}
	count := in.idleCalls[kind]
	for _, value := range args.Values() {
		if kind.selector, _ = value.(string); kind.selector != "" {
			count += in.idleCalls[kind]
		}
	}
	return count
}

// Spend charges work to the run's budget, and ends the run when none is left.
func (in *Interp) Spend(steps int) {
	const cancelCheck = 1 << 11
	before := in.steps
	in.steps += steps
	if before/cancelCheck == in.steps/cancelCheck {
		return
	}
	if in.steps > in.budget {
		panic(abort{ErrBudget})
	}
	if err := in.ctx.Err(); err != nil {
		panic(abort{err})
	}
}

// Steps returns the work done so far.
func (in *Interp) Steps() int { return in.steps }

// CanSpare reports whether so little of the budget is spent that a model may run what seldom shows anything new.
func (in *Interp) CanSpare() bool { return in.steps < in.budget/precision.SpareShare }

// NoteProgress tells the interpreter that the code did something that bears on findings.
func (in *Interp) NoteProgress() { in.progress = in.cost() }

// NoteOptionsParsed spares the running calls from being abandoned as idle: the whole run depends on what they return.
func (in *Interp) NoteOptionsParsed() { in.parsedAt = in.steps }

func (in *Interp) cost() cost { return cost{in.steps, in.Guards.Work()} }

func (in *Interp) effort() int { return in.cost().effort() }

// idleWork is the guard work of a call that has done nothing of note, and 0 for any other.
func (in *Interp) idleWork(f *frame) int {
	if f.Function == nil || in.progress.steps >= f.beganAt {
		return 0
	}
	return in.Guards.Work() - f.began.guardWork
}

// inCheapMode reports whether plain data is no longer kept apart by undecided tests.
func (in *Interp) inCheapMode() bool {
	f := in.frame
	return !f.isLibrary && in.idleWork(f) > in.Policy.CheapMode && !in.leadsToGoal(f.Function)
}

// review holds the run, and each call that is running, against their limits.
func (in *Interp) review() {
	const interval = 1024
	in.nextReview = in.effort() + interval
	share := in.Policy.SettingsShare
	if in.cycles > 0 {
		share += share / 2 // a fault that one setting turns on often shows only in the second step
	}
	if !in.Guards.ShippedOnly() && in.aside.caller == nil && (in.steps > in.budget/100*share || in.Guards.Work() > in.Guards.Budget()/150*share) {
		if in.Guards.KeepShipped(); in.OnShippedOnly != nil {
			in.OnShippedOnly()
		}
	}
	for f := in.frame; in.abandoning == nil && f != nil && (f.Function != nil || f.isLibrary); f = f.below {
		if f == in.aside.caller {
			if in.effort() > in.aside.until {
				in.abandoning = f
			}
			return
		}
		if !f.abandonable || !in.overspends(f) {
			continue
		}
		if !in.isOnTheWay(f) || (in.idleWork(f) > in.Policy.IdleDetour || in.evaluatesAtLength(f)) && !in.isNearGoal(f) {
			in.abandoning = f
		} else if in.isNearGoal(f) {
			return
		}
	}
}

// isNearGoal is the strict form of isOnTheWay: the function itself, or a callable that it holds, is known to lead there.
func (in *Interp) isNearGoal(call *frame) bool {
	near := func(callable py.Value) bool {
		function := projectFunction(callable)
		return function != nil && in.loader.IsNearGoal(function)
	}
	return near(call.Function) || slices.ContainsFunc(call.Slots, near) || slices.ContainsFunc(call.Function.Outer.Slots, near)
}

// isOnTheWay reports whether a call may lead to the goal: by its own calls, by one that is running, or by a callable that it holds.
func (in *Interp) isOnTheWay(call *frame) bool {
	for f := in.frame; f != call.below; f = f.below {
		if f.Function != nil && in.leadsToGoal(f.Function) {
			return true
		}
	}
	return slices.ContainsFunc(call.Slots, in.leadsToGoal) || slices.ContainsFunc(call.Function.Outer.Slots, in.leadsToGoal)
}

func (in *Interp) leadsToGoal(callable py.Value) bool {
	function := projectFunction(callable)
	return function != nil && in.loader.LeadsToGoal(function)
}

// projectFunction returns the code of the project that a call of a value runs, or nil.
func projectFunction(callable py.Value) *syntax.Function {
	function, _ := py.Underlying(callable)
	if instance, ok := callable.(*py.Instance); ok {
		function = instance.Class.Method("__call__")
	}
	if function == nil || function.Module.IsModel {
		return nil
	}
	return function.Syntax
}

func (in *Interp) overspends(f *frame) bool {
	spent, share := in.cost().minus(f.began), in.Policy.CallShare
	return in.idleWork(f) > in.Policy.IdleCall && in.parsedAt <= f.beganAt || in.evaluatesAtLength(f) ||
		in.cycleAt < f.beganAt && (spent.steps > in.budget/100*share || spent.guardWork > in.Guards.Budget()/100*share)
}

// evaluatesAtLength reports whether a call has long run in a state in which the library has nothing to watch.
func (in *Interp) evaluatesAtLength(f *frame) bool {
	return f.unwatched && in.cycleAt < f.beganAt && in.steps-f.began.steps > in.Policy.UnwatchedCall
}

// isWorthRunning reports whether to enter a function that earlier calls may have shown to be idle.
func (in *Interp) isWorthRunning(function *py.Function, args py.Args) bool {
	if function.Module.IsModel {
		return true
	}
	// A look-up by another name may well succeed, and other arguments may matter.
	idle := in.idleCallsLike(function, args)
	if idle >= in.Policy.IdleCalls && !in.Library.IsWatching() && !in.loader.IsNearGoal(function.Syntax) {
		return false
	}
	if idle == 0 || in.leadsToGoal(function) || slices.ContainsFunc(args.Values(), in.leadsToGoal) {
		return true
	}
	return idle < in.Policy.IdleCalls && slices.ContainsFunc(args.Values(), func(v py.Value) bool { return isName(v) || in.Library.Matters(v) })
}

// runCall runs a frame of the project. It reports whether the call finished, or was abandoned.
func (in *Interp) runCall(f *frame, args py.Args) (result py.Value, finished bool) {
	mark, opaques := in.Journal.Begin(in.Tick()), in.Guards.Opaques()
	f.abandonable, f.unwatched = true, !in.Library.IsWatching()
	result = in.runFrame(f)
	if finished = in.abandoning != f; !finished {
		in.abandoning = nil
		in.idleCalls[in.kindOfCall(f, args)] = in.Policy.IdleCalls
		in.RollBack(mark, in.Lost(precision.Abandoned, f.Function.Syntax.Name))
		excuse(f.below, in.cost().minus(f.began))
	} else if in.idleWork(f) > in.Policy.CheapMode && in.Guards.Opaques()-opaques > 2 && !in.tellsMuch(result) {
		in.idleCalls[in.kindOfCall(f, args)]++
	}
	in.Journal.End(mark)
	return result, finished
}

// excuse keeps a cost from counting against a call and its callers, which are not to blame for it.
func excuse(call *frame, spent cost) {
	for ; call != nil; call = call.below {
		call.began = call.began.plus(spent)
	}
}

// skip stands for a call that is not followed. The attributes that the function assigns, of its first argument, become unknown.
func (in *Interp) skip(function *py.Function, args py.Args, reason precision.Reason) py.Value {
	body := in.Blame(in.Remember("body", function, nil), reason, function.Syntax.Name)
	body.Name, body.Skipped = function.Syntax.Name, true
	if self, ok := in.Narrow(args.At(0)).(*py.Instance); ok && function.Syntax.Class != nil && in.abandoning == nil {
		effects := summary.Of(function.Syntax)
		for _, name := range effects.AttributesWritten {
			if _, isObject := in.Get(self.Attrs, name).(*py.Instance); !isObject {
				in.Put(self.Attrs, name, in.UnknownLike(body))
			}
		}
		for _, name := range effects.AttributesRead {
			switch held := in.Get(self.Attrs, name).(type) {
			case *py.List:
				if held.Kind != py.TupleKind && effects.Calls.HasAny("append", "extend", "insert", "add", "update") {
					in.MayGrow(held)
				}
			case *py.Dict:
				held.Open = held.Open || len(held.Entries) == 0 && (effects.WritesInPlace || effects.Calls.HasAny("update", "setdefault"))
			}
		}
		if effects.SetsComputedAttributes || effects.Damaged || function.Syntax.Name == "__init__" {
			self.Attrs.Open, self.Attrs.Identity = true, in.UnknownLike(body)
		}
	}
	return in.callOpaque(body, args)
}

// tellsMuch reports whether a result is more than an unknown would be.
func (in *Interp) tellsMuch(result py.Value) bool {
	return slices.ContainsFunc(in.Alternatives(result), func(a py.Guarded) bool {
		symbol, unknown := a.Value.(*py.Symbol)
		return unknown && symbol.NotEmpty || !unknown && !py.IsPlainData(a.Value) && py.AsList(a.Value) == nil
	})
}

// isName reports whether a value is a known string, by which a function may look something up.
func isName(value py.Value) bool {
	_, unknown := value.(*py.Symbol)
	return !unknown && py.ClassOf(value) == py.StrClass
}
