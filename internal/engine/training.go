package engine

import (
	"context"
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/plan"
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
	chosen := pathsOf(guards, e.Guard)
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

func pathsOf(guards *guard.Table, step guard.Guard) paths {
	return paths{guards, step, guards.Shipped(step) != guard.False}
}

func (p paths) allow(g guard.Guard) bool {
	if g = p.guards.And(g, p.within); p.shipped {
		g = p.guards.Shipped(g)
	}
	return p.guards.Possible(g)
}

func (p paths) prove(g guard.Guard) bool { return p.allow(p.guards.Proven(g)) }
