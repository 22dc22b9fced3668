package distributed

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/autograd"
)

// The layouts of a parameter that FSDP or ZeRO manages.
const (
	// distributedTensor is FSDP2's: the parameter is a DTensor.
	distributedTensor = "dtensor"
	// replicated is a parameter that stays whole, and whose gradient alone is exchanged.
	replicated = "replicated"
)

// shard is the state of such a parameter.
type shard struct {
	layout string
	// managed holds the paths on which it is one; whole those on which this rank has gathered it; reduces those outside no_sync.
	managed, whole, reduces guard.Guard
}

// shard(parameters, layout) takes over the parameters that nothing manages yet, and lists them.
func (pg *Group) shard(call py.Args) py.Value {
	taken := pg.In.NewList(py.ListKind)
	for _, o := range pg.tensors.Leaves(call.At(0)) {
		g := pg.Guards.And(pg.In.Paths, o.Guard)
		s := pg.shards[o.Leaf]
		if s == nil {
			s = &shard{layout: pg.Text(call.At(1)), reduces: guard.True}
			s.whole, pg.shards[o.Leaf] = guard.Of(s.layout == replicated), s
		}
		if g = pg.Guards.Unless(g, s.managed); pg.Guards.Possible(g) {
			s.managed, o.MasterCopy = pg.Guards.Or(s.managed, g), pg.Guards.Or(o.MasterCopy, g)
			taken.Add(o.Guard, o.Symbol)
		}
	}
	return taken
}

// eachShard visits the managed parameters whose memory a value holds, with the paths on which it does.
func (pg *Group) eachShard(v py.Value, visit func(s *shard, g guard.Guard)) {
	if len(pg.shards) == 0 {
		return
	}
	for _, o := range pg.tensors.KnownContents(v) {
		for _, storage := range o.Storages {
			if s := pg.shards[storage.Owner.Leaf]; s != nil {
				visit(s, pg.Guards.All(pg.In.Paths, o.Guard, storage.Guard, s.managed))
			}
		}
	}
}

// hasLayout is the condition that a value holds a parameter with the layout.
func (pg *Group) hasLayout(v py.Value, layout string) (some guard.Guard) {
	pg.eachShard(v, func(s *shard, g guard.Guard) {
		if s.layout == layout {
			some = pg.Guards.Or(some, g)
		}
	})
	return some
}

// unshard(parameters, name) gathers those that this rank lacks.
func (pg *Group) unshard(call py.Args) py.Value {
	gathers := guard.False
	pg.eachShard(call.At(0), func(s *shard, g guard.Guard) {
		gathers, s.whole = pg.Guards.Or(gathers, pg.Guards.Unless(g, s.whole)), pg.Guards.Or(s.whole, g)
	})
	pg.logCollective(pg.Text(call.At(1)), gathers)
	return py.None
}

func (pg *Group) reshard(s *shard, g guard.Guard) {
	if s.layout != replicated {
		s.whole = pg.Guards.Unless(s.whole, g)
	}
}

// scatterGradients plays the hooks of the managed parameters for a finished backward.
func (pg *Group) scatterGradients(task *autograd.GraphTask) {
	if len(pg.shards) == 0 || !task.Trains() {
		return
	}
	exchanges := guard.False
	var reached []*shard
	for _, a := range task.Accumulations {
		if s := pg.shards[a.Visit.LeafVariable.Leaf]; s != nil {
			g := pg.Guards.And(s.managed, a.Visit.Executes)
			exchanges = pg.Guards.Or(exchanges, pg.Guards.And(g, pg.Guards.Or(s.reduces, pg.Guards.Not(s.whole))))
			reached = append(reached, s)
		}
	}
	pg.logCollective(event.ShardedBackwardCollective, exchanges)
	for _, s := range reached {
		pg.reshard(s, pg.In.Paths)
	}
}

// TensorMethod runs a method that only a DTensor has, or returns nil.
func (pg *Group) TensorMethod(receiver py.Value, name string) py.Value {
	if !slices.Contains([]string{"full_tensor", "to_local"}, name) {
		return nil
	}
	g := pg.hasLayout(receiver, distributedTensor)
	if g == guard.False {
		return nil
	}
	if name == "to_local" {
		return receiver
	}
	pg.logCollective(name, g)
	whole, _ := pg.tensors.DifferentiableCopy(pg.tensors.Operands(receiver, false), receiver)
	return whole
}

// keepMasterCopy(parameters) says that an optimizer updates copies of them.
func (pg *Group) keepMasterCopy(call py.Args) py.Value {
	for _, o := range pg.tensors.Leaves(call.At(0)) {
		o.MasterCopy = pg.Guards.Or(o.MasterCopy, pg.Guards.And(pg.In.Paths, o.Guard))
	}
	return py.None
}
