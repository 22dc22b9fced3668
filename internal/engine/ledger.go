package engine

import (
	"cmp"
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/nn"
)

// ledger is what became of each leaf's gradient in the executions of one step.
type ledger struct {
	machine
	paths
	executions []execution
	census     []*nn.Part
	// reached holds the condition for a gradient; applied the leaves whose gradient an optimizer then used.
	reached map[*event.Leaf]guard.Guard
	applied map[*event.Leaf]bool
	holders map[*event.Leaf][]*Named
	// used lists the optimizers that a Module names.
	used []*Named
}

func newLedger(m machine, executions []execution) *ledger {
	guards := m.in.Guards
	l := &ledger{machine: m, reached: map[*event.Leaf]guard.Guard{}, applied: map[*event.Leaf]bool{}, holders: map[*event.Leaf][]*Named{}}
	some := guard.False
	for _, e := range executions {
		some = guards.Or(some, e.Guard)
	}
	l.paths = pathsOf(guards, some)
	l.executions = slices.DeleteFunc(slices.Clone(executions), func(e execution) bool { return !l.allow(e.Guard) })
	for _, e := range slices.Concat(l.executions, executions) {
		if e.modules != nil {
			l.census, l.within = e.modules, guards.And(l.within, e.variant)
			break
		}
	}
	l.readLog()
	return l
}

// readLog follows the gradients from the step's backwards to the optimizers' steps.
func (l *ledger) readLog() {
	pending, optimizers := map[*event.Leaf]bool{}, map[any]*Named{}
	for _, logged := range l.world.Log.All() {
		switch e := logged.(type) {
		case *event.Backward:
			outermost := e
			for outermost.Within != nil {
				outermost = outermost.Within.Outer
			}
			if !slices.ContainsFunc(l.executions, func(own execution) bool { return own.Backward == outermost }) {
				continue
			}
			for _, gradient := range e.Gradients {
				l.reached[gradient.Leaf], pending[gradient.Leaf] = l.guards.Or(l.reached[gradient.Leaf], gradient.Guard), true
			}
		case *event.GradientUse:
			for _, gradient := range e.Leaves {
				if e.Action == event.Cleared && !l.allow(l.guards.Unless(l.reached[gradient.Leaf], gradient.Guard)) {
					delete(pending, gradient.Leaf)
				}
			}
		case *event.Step:
			for _, held := range e.Parameters {
				if !l.allow(l.guards.And(e.Guard, held.Guard)) {
					continue
				}
				if optimizers[e.Optimizer] == nil {
					optimizers[e.Optimizer] = l.nameOptimizer(e, optimizers)
				}
				if holder := optimizers[e.Optimizer]; !slices.Contains(l.holders[held.Leaf], holder) {
					l.holders[held.Leaf] = append(l.holders[held.Leaf], holder)
				}
				l.applied[held.Leaf] = l.applied[held.Leaf] || pending[held.Leaf]
			}
		}
	}
}

// nameOptimizer names an optimizer after what it is assigned to, or else after the call that makes it.
func (l *ledger) nameOptimizer(step *event.Step, others map[any]*Named) *Named {
	at := step.Site
	if optimizer, ok := step.Optimizer.(*py.Instance); ok {
		at = cmp.Or(construction(l.world.SiteOf(l.in.Get(optimizer.Attrs, "_built_at"))), at)
	}
	name := "optimizer"
	if at != nil {
		if assign, ok := at.Stmt.(*syntax.Assign); ok && assign.Value == at.Node {
			name = assign.Targets[0].Extent().In(at.File).Text()
		} else if call, ok := at.Node.(*syntax.Call); ok {
			name = call.Callee.Extent().In(at.File).Text()
		}
	}
	named := &Named{name, at.Span()}
	for _, other := range others {
		if other.Name == name {
			named.Name = fmt.Sprintf("%s #%d", name, len(others)+1)
		}
	}
	return named
}

// construction goes from a base class's constructor up to the call that makes the object.
func construction(at *site.Site) *site.Site {
	for at != nil && at.Caller != nil {
		call, _ := at.Node.(*syntax.Call)
		if call == nil {
			break
		}
		if method, ok := call.Callee.(*syntax.Attribute); !ok || method.Name != "__init__" {
			break
		}
		at = at.Caller
	}
	return at
}

func (l *ledger) training() *Training {
	training := &Training{Modules: l.modules()}
	for _, optimizer := range l.used {
		training.Optimizers = append(training.Optimizers, *optimizer)
	}
	slices.SortStableFunc(training.Optimizers, func(a, b Named) int { return a.At.Start - b.At.Start })
	for wrapper := range event.Of[event.Wrapper](&l.world.Log) {
		named := Named{"DistributedDataParallel", wrapper.Site.Span()}
		if wrapper.Framework != "" {
			named.Name += " by " + wrapper.Framework
		}
		isReached := func(held event.Gradient) bool { return l.allow(l.reached[held.Leaf]) }
		if l.allow(wrapper.Guard) && slices.ContainsFunc(wrapper.Parameters, isReached) && !slices.Contains(training.Wrappers, named) {
			training.Wrappers = append(training.Wrappers, named)
		}
	}
	if slices.ContainsFunc(l.executions, func(e execution) bool { return l.allow(e.Scaled) }) {
		training.Wrappers = append(training.Wrappers, Named{Name: "GradScaler"})
	}
	return training
}
