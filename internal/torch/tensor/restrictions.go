package tensor

import (
	"slices"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

// Restriction forbids in-place writes to a view, where the guard holds and autograd would have to record them.
type Restriction struct {
	Guard guard.Guard
	*event.ViewOrigin
	// BaseRequires is the condition under which a view that was made with grad mode off shows a tensor that requires grad.
	BaseRequires guard.Guard
}

// viewsAreChecked is the release from which such a write raises, where it used to warn.
var viewsAreChecked = settings.Version{Major: 1, Minor: 9}

// noteViewOf gives a new view the restrictions of what it shows, and one of its own if grad mode is off.
func (st *State) noteViewOf(t *Tensor, of []Operand) {
	t.Sources = of
	for _, o := range of {
		for _, r := range o.Restrictions {
			r.Guard = st.Guards.And(r.Guard, o.Guard)
			if at := slices.IndexFunc(t.Restrictions, func(known Restriction) bool { return known.ViewOrigin == r.ViewOrigin }); at >= 0 {
				t.Restrictions[at].Guard = st.Guards.Or(t.Restrictions[at].Guard, r.Guard)
			} else if len(t.Restrictions) < st.Limits.ViewBases {
				t.Restrictions = append(t.Restrictions, r)
			}
		}
	}
	if len(t.Restrictions) == 0 && !st.In.Possible(st.GradEnabled) {
		origin := &event.ViewOrigin{Operation: st.NewOperation("view", ""), Kind: event.MadeWithoutGrad, Cause: st.noGradAt}
		t.Restrictions = []Restriction{{guard.True, origin, st.RequiresGrad(of)}}
	}
}

// Restrict forbids writes to a new view. It keeps no other restriction, since PyTorch names the latest.
func Restrict(view py.Value, g guard.Guard, origin *event.ViewOrigin) {
	if t := Of(view); t != nil && g != guard.False {
		t.Restrictions = []Restriction{{Guard: g, ViewOrigin: origin}}
	}
}

// RestrictAsOneOfSeveral restricts a view that an operation returns together with others.
func (st *State) RestrictAsOneOfSeveral(view py.Value, name, node string) {
	if t := Of(view); t != nil && t.IsView {
		Restrict(view, guard.True, &event.ViewOrigin{Operation: st.NewOperation(name, node), Kind: event.OneOfSeveral})
	}
}

// hookView(tensor, registered_at) is the view in which a module's backward hook wraps an input or an output.
func (st *State) hookView(call py.Args) py.Value {
	return st.In.Map(call.At(0), func(v py.Value) py.Value {
		if st.KindOf(v) != SurelyTensor || !st.In.Possible(st.GradEnabled) {
			return v
		}
		of := st.Operands(v, false)
		wraps := st.Guards.And(st.RequiresGrad(of), st.GradEnabled)
		if wraps == guard.False {
			return v
		}
		view, _ := st.View(of, v)
		Restrict(view, wraps, &event.ViewOrigin{Operation: st.NewOperation("forward", "BackwardHookFunctionBackward"), Kind: event.FromBackwardHook, Cause: st.SiteOf(call.At(1))})
		return view
	})
}

// CheckViewWrite logs a write to a restricted view. Recorded is the condition under which the write has an input with a graph.
func (st *State) CheckViewWrite(targets []Operand, write *event.Write, recorded guard.Guard) {
	for _, o := range targets {
		for _, r := range o.Restrictions {
			g := st.Guards.All(write.Guard, o.Guard, r.Guard, st.Guards.Or(recorded, st.Guards.And(r.BaseRequires, st.GradEnabled)))
			if o.Leaf != nil {
				g = st.Guards.Unless(g, st.Guards.And(o.RequiresGrad, st.IsLeaf(o.Variable))) // CheckInPlace has that
			}
			if g != guard.False && st.Host.SurelyBelow("torch", viewsAreChecked) {
				g = st.Guards.And(g, st.Host.Condition("torch >= 1.9 (the older one that is used here may only warn)", "torch < 1.9"))
			}
			if o.IsCertain {
				st.LogFailure(g, &event.ViewWritten{Guard: g, Origin: r.ViewOrigin, Write: write})
			}
		}
	}
}
