package infer

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/slab"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

func deviceAspect(m *meta.Meta) *meta.Fact[meta.Device] { return m.Device }
func dtypeAspect(m *meta.Meta) *meta.Fact[meta.DType]   { return m.DType }
func shapeAspect(m *meta.Meta) *meta.Fact[*meta.Shape]  { return m.Shape }

// caseList collects the cases of a fact, and joins those with equal values.
type caseList[T meta.Aspect[T]] struct {
	st    *State
	first *meta.Fact[T]
}

func (l *caseList[T]) add(g guard.Guard, value T, origin *meta.Origin) {
	if g == guard.False {
		return
	}
	guards, count := l.st.Guards, 0
	end := &l.first
	for ; *end != nil; end, count = &(*end).Else, count+1 {
		if known := *end; known.Value.Equal(value) {
			known.Guard = guards.Or(known.Guard, g)
			return
		}
	}
	var unknown T
	switch {
	case value != unknown && count >= l.st.Limits.Cases && guards.Shipped(g) == guard.False, value != unknown && count/2 >= l.st.Limits.Cases:
		l.add(g, unknown, nil)
	default:
		*end = factSlab[T](l.st).Copy(meta.Fact[T]{Value: value, Guard: g, Origin: origin})
	}
}

func factSlab[T meta.Aspect[T]](st *State) *slab.Of[meta.Fact[T]] {
	if own, ok := any(st.dtypeSlab).(*slab.Of[meta.Fact[T]]); ok {
		return own
	}
	if own, ok := any(st.shapeFactSlab).(*slab.Of[meta.Fact[T]]); ok {
		return own
	}
	return any(st.deviceSlab).(*slab.Of[meta.Fact[T]])
}

// addFact adds the cases of a fact that holds under a guard.
func (l *caseList[T]) addFact(g guard.Guard, fact *meta.Fact[T]) {
	if fact == nil {
		var unknown T
		l.add(g, unknown, nil)
	}
	for c := range fact.Cases() {
		l.add(l.st.Guards.And(g, c.Guard), c.Value, c.Origin)
	}
}

func (l *caseList[T]) fact() *meta.Fact[T] {
	if only := l.first; only != nil && only.Else == nil {
		var unknown T
		if only.Guard = guard.True; only.Value == unknown {
			return nil
		}
	}
	return l.first
}

// either returns yes where a condition holds, and no elsewhere.
func either[T meta.Aspect[T]](st *State, condition guard.Guard, yes, no *meta.Fact[T]) *meta.Fact[T] {
	switch {
	case condition == guard.True || yes == no:
		return yes
	case condition == guard.False:
		return no
	}
	cases := caseList[T]{st: st}
	cases.addFact(condition, yes)
	cases.addFact(st.Guards.Not(condition), no)
	return cases.fact()
}

// mapFact applies a function to each case.
func mapFact[T meta.Aspect[T]](st *State, fact *meta.Fact[T], f func(T, *meta.Origin) (T, *meta.Origin)) *meta.Fact[T] {
	cases := caseList[T]{st: st}
	for c := range fact.Cases() {
		value, origin := f(c.Value, c.Origin)
		cases.add(c.Guard, value, origin)
	}
	return cases.fact()
}

// gather returns one aspect of the tensors that a value can be. It is unknown where the value is anything else.
func gather[T meta.Aspect[T]](st *State, v py.Value, aspect func(*meta.Meta) *meta.Fact[T]) *meta.Fact[T] {
	if st.IsSpent() {
		return nil
	}
	return collect(st, v, func(v py.Value) *meta.Fact[T] {
		if t := tensor.Of(v); t != nil {
			return aspect(&t.Meta)
		}
		return nil
	})
}

// collect joins the facts that the alternatives of a value give.
func collect[T meta.Aspect[T]](st *State, v py.Value, of func(py.Value) *meta.Fact[T]) *meta.Fact[T] {
	if _, isChoice := v.(*py.Choice); !isChoice {
		return of(v)
	}
	alternatives := st.In.Alternatives(v)
	facts, alike := make([]*meta.Fact[T], 0, 8), true
	for _, alternative := range alternatives {
		facts = append(facts, of(alternative.Value))
		alike = alike && facts[0].Same(facts[len(facts)-1])
	}
	if alike && len(facts) > 0 {
		return facts[0]
	}
	cases := caseList[T]{st: st}
	for i, alternative := range alternatives {
		cases.addFact(alternative.Guard, facts[i])
	}
	return cases.fact()
}
