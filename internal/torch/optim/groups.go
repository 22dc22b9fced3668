package optim

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// source is a module that listed the parameters which an optimizer took.
type source struct {
	module py.Value
	taken  []event.Gradient
	// examinedAt is the clock's reading when its parameters were last looked at.
	examinedAt int
}

// optimize(parameters, optimizer) is told of each group that an optimizer is given.
func (st *State) optimize(call py.Args) py.Value {
	added := &event.GroupAdded{Moment: st.Now(), Optimizer: st.In.Plain(call.At(1))}
	sources := st.sources[added.Optimizer]
	for _, o := range st.tensors.Contents(call.At(0)) {
		st.checkIsLeaf(o, added.Moment)
		if o.Leaf == nil {
			added.HasOthers = true
			continue
		}
		o.Leaf.Optimized, added.Trains = true, added.Trains || o.RequiresGrad != guard.False && !o.Leaf.Assumed
		added.Leaves = append(added.Leaves, event.Gradient{Leaf: o.Leaf, Guard: o.Guard})
		st.hold(added.Optimizer, tensor.Base{Guard: st.Guards.And(added.Guard, o.Guard), Variable: o.Variable})
		if o.ListedBy == nil {
			continue
		}
		at := slices.IndexFunc(sources, func(s source) bool { return s.module == o.ListedBy })
		if at < 0 {
			at, sources = len(sources), append(sources, source{module: o.ListedBy, examinedAt: added.Clock})
		}
		sources[at].taken = append(sources[at].taken, event.Gradient{Leaf: o.Leaf, Guard: o.Guard})
	}
	st.sources[added.Optimizer] = sources
	st.Log.Add(added)
	return py.None
}

func (st *State) checkIsLeaf(o tensor.Operand, now event.Moment) {
	if !o.IsCertain || o.RetainsGrad || o.IsView && o.IsSelf {
		return
	}
	computed := st.tensors.HasGradFn([]tensor.Operand{o})
	if o.MayBeSource() {
		computed = st.Guards.And(computed, st.tensors.Converted(o))
	}
	if computed != guard.False {
		g := st.Guards.And(now.Guard, computed)
		st.LogFailure(g, &event.NonLeafOptimized{Moment: now, HasGradFn: g, Tensor: tensor.Describe(o.Via, o.Variable)})
	}
}

// noteGrowth logs the parameters that an optimizer's modules have gained since it took theirs.
func (st *State) noteGrowth(step *event.Step) {
	sources := st.sources[step.Optimizer]
	for i, s := range sources {
		if st.tensors.LatestParameter < s.examinedAt {
			continue
		}
		sources[i].examinedAt = step.Clock
		grown, kept := &event.ModuleGrown{Step: step}, map[*event.Leaf]guard.Guard{}
		for _, m := range st.modules.Members(s.module, nn.Parameters, true) {
			switch leaf := tensor.Of(m.Value).Own().Leaf; {
			case leaf == nil:
			case leaf.Born > s.examinedAt:
				grown.Gained = append(grown.Gained, event.Gradient{Leaf: leaf, Guard: m.Guard})
			default:
				grown.Kept, kept[leaf] = append(grown.Kept, leaf), st.Guards.Or(kept[leaf], m.Guard)
			}
		}
		if len(grown.Gained) == 0 {
			continue
		}
		for _, g := range s.taken {
			grown.Lost = st.Guards.Or(grown.Lost, st.Guards.Unless(g.Guard, kept[g.Leaf]))
		}
		st.Log.Add(grown)
	}
}

// replaceParameters(parameters) says that their module now has others in their place, for which the same leaves stand.
func (st *State) replaceParameters(call py.Args) py.Value {
	replaced := &event.ParametersReplaced{Moment: st.Now()}
	for _, o := range st.tensors.Leaves(call.At(0)) {
		if o.Leaf.Optimized {
			replaced.Leaves = append(replaced.Leaves, event.Gradient{Leaf: o.Leaf, Guard: o.Guard})
		}
	}
	if len(replaced.Leaves) > 0 {
		st.Log.Add(replaced)
	}
	return py.None
}
