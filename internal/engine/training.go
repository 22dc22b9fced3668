package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/plan"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
	"gradvet/internal/torch/autograd"
	"gradvet/internal/torch/nn"
)

// Training is what one step trains, under the settings that its script ships with if they lead to the step.
type Training struct {
	// Launch is the command that starts the script, if one is known. Config is the file that it was given otherwise.
	Launch source.Span
	Config string
	// Wrappers stand between the loss and the parameters: DistributedDataParallel, a GradScaler.
	Wrappers []Named
	// Optimizers are those that hold a parameter of the Modules, and that step.
	Optimizers []Named
	Modules    []Module
}

// Named is an object of the program, with the place that makes it if that is known.
type Named struct {
	Name string
	At   source.Span
}

// Training tells what the step trains. It gives nil for one that did not run.
func (s Step) Training(ctx context.Context) (*Training, error) {
	if s.run == nil {
		return nil, nil
	}
	run := s.run
	all, err := ask(ctx, run.inspector, run.root, func() (map[syntax.Node]*Training, error) { return run.inspector.trainings(ctx, run.root) })
	return all[run.node], err
}

// stepRun is the run that got furthest with a step.
type stepRun struct {
	inspector *inspector
	root      plan.Root
	node      syntax.Node
}

// execution is a finished backward, with the modules at that moment unless an earlier one from the same place has them.
type execution struct {
	*event.Backward
	modules []*nn.Part
	// variant is the condition for those modules.
	variant guard.Guard
}

// takeCensus notes the modules. Where unknown values choose among several, it keeps to one variant that is trained.
func (e *execution) takeCensus(m machine) {
	guards := m.in.Guards
	chosen := settingsOf(guards, e.Guard)
	if i := slices.IndexFunc(e.Gradients, func(gradient event.Gradient) bool { return chosen.prove(gradient.Guard) }); i >= 0 {
		chosen.within = guards.And(chosen.within, guards.Proven(e.Gradients[i].Guard))
	}
	e.variant = guard.True
	e.modules = m.world.Modules.Census(func(exists guard.Guard) bool {
		if !chosen.allow(exists) {
			return false
		}
		chosen.within, e.variant = guards.And(chosen.within, exists), guards.And(e.variant, exists)
		return true
	})
}

func (i *inspector) trainings(ctx context.Context, r plan.Root) (map[syntax.Node]*Training, error) {
	var executions []execution
	prepare := func(m machine) {
		m.world.Modules.KeepCensus()
		m.world.Engine.AddFinalCallback(func(task *autograd.GraphTask) {
			if task.Assumed || task.Within != nil {
				return
			}
			now := execution{Backward: task.Backward}
			if !slices.ContainsFunc(executions, func(earlier execution) bool {
				return site.Same(earlier.Site, now.Site) && earlier.ByFramework == now.ByFramework && site.Same(earlier.Loss.Made, now.Loss.Made)
			}) {
				now.takeCensus(m)
			}
			executions = append(executions, now)
		})
	}
	trainings := map[syntax.Node]*Training{}
	err := i.observe(ctx, r, prepare, func(m machine, o *outcome) {
		byStep := map[syntax.Node][]execution{}
		for _, e := range executions {
			for node := range o.trail.stepsOf(e.Backward) {
				byStep[node] = append(byStep[node], e)
			}
		}
		for node, own := range byStep {
			training := newLedger(m, own).training()
			if training.Config = r.Config; r.Launch != nil {
				training.Launch = r.Launch.At
			}
			trainings[node] = training
		}
	})
	return trainings, err
}

// paths are those that the description of a step is about.
type paths struct {
	guards *guard.Table
	within guard.Guard
	// shipped says that no setting is changed on them.
	shipped bool
}

func settingsOf(guards *guard.Table, step guard.Guard) paths {
	return paths{guards, step, guards.Shipped(step) != guard.False}
}

func (p paths) allow(g guard.Guard) bool {
	if g = p.guards.And(g, p.within); p.shipped {
		g = p.guards.Shipped(g)
	}
	return p.guards.Possible(g)
}

func (p paths) prove(g guard.Guard) bool { return p.allow(p.guards.Proven(g)) }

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
	l.paths = settingsOf(guards, some)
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
