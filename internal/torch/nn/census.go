package nn

import (
	"cmp"
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/torch/meta"
	"gradvet/internal/torch/tensor"
)

// Part is a module with all that it holds, at one moment.
type Part struct {
	// Name is the attribute that holds it, or for an outermost module what the project calls it. It may be empty.
	Name string
	// Class is empty for a module that could not be followed, or that a model only sums up.
	Class      string
	Built      *site.Site
	Parameters []Parameter
	Parts      []*Part
}

// Parameter is one of a Part's own.
type Parameter struct {
	Name         string
	Leaf         *event.Leaf
	RequiresGrad guard.Guard
	// Doubtful says that the leaf stands for parameters of which there may be none.
	Doubtful bool
	Meta     meta.Meta
}

// census lists the modules that a program has used, in order.
type census struct {
	modules []py.Value
	uses    map[py.Value]*use
}

// use is what a program has shown of a module.
type use struct {
	// exists is the condition for its being there.
	exists guard.Guard
	// called is the name by which it was called, and listed that by which its members were asked for.
	called, listed string
}

// KeepCensus makes Census possible. It must be called before any code runs.
func (st *State) KeepCensus() { st.census = &census{uses: map[py.Value]*use{}} }

// noteUse is told of a module that is called, or whose members are listed.
func (st *State) noteUse(module py.Value, isCalled bool) {
	if st.census == nil {
		return
	}
	u := st.useOf(module)
	switch at := st.In.Here(); {
	case at == nil || st.In.InLibrary():
	case isCalled:
		u.called = cmp.Or(u.called, nameIn(at, true))
	default:
		u.listed = cmp.Or(u.listed, nameIn(at, false))
	}
}

// noteOwner is told of each call of a module. The one whose method makes the call may be used in no other way.
func (st *State) noteOwner() {
	if st.census == nil {
		return
	}
	if owner, ok := st.In.Receiver().(*py.Instance); ok && st.IsModule(owner.Class) {
		u := st.useOf(owner)
		if at := st.In.Here(); u.listed == "" && at != nil && !st.In.InLibrary() && at.Caller != nil && at.Function != nil && at.Function.Name != "forward" && at.Function.Name != "__init__" {
			u.listed = nameIn(at.Caller, false)
		}
	}
}

func (st *State) useOf(module py.Value) *use {
	c := st.census
	if c.uses[module] == nil {
		u := &use{exists: st.In.Paths}
		if _, isInstance := module.(*py.Instance); isInstance {
			u.exists = py.BirthOf(module).Guard
		}
		c.modules, c.uses[module] = append(c.modules, module), u
	}
	return c.uses[module]
}

// nameIn returns `a.b` for a call `a.b(x)` of the module itself, or `a.b.train()` of one of its methods.
func nameIn(at *site.Site, isCalled bool) string {
	call, ok := at.Node.(*syntax.Call)
	if !ok {
		return ""
	}
	named := call.Callee
	if method, ok := named.(*syntax.Attribute); ok && !isCalled {
		named = method.Object
	} else if !isCalled {
		return ""
	}
	for part := named; ; {
		switch p := part.(type) {
		case *syntax.Attribute:
			part = p.Object
		case *syntax.Name:
			if p == named && at.Function != nil && at.Function.Class != nil && len(at.Function.Params) > 0 && at.Function.Params[0].Name == p.ID {
				return ""
			}
			return named.Extent().In(at.File).Text()
		default:
			return ""
		}
	}
}

// Census returns the modules that the program has used so far, and that no other of them holds.
// It leaves out those whose condition for being there is not wanted, and asks about the latest first.
func (st *State) Census(wanted func(guard.Guard) bool) (tops []*Part) {
	c := st.census
	st.census = nil
	defer func() { st.census = c }()
	parts, held := map[py.Value]*Part{}, map[*Part]bool{}
	// open holds the modules that are being described, which one that refers back to its parent must not list.
	open := map[py.Value]bool{}
	var describe func(module py.Value) *Part
	describe = func(module py.Value) *Part {
		if parts[module] != nil {
			return parts[module]
		}
		part := st.ownPart(module, wanted)
		parts[module], open[module] = part, true
		for _, m := range st.Members(module, children, false) {
			if wanted(m.Guard) && !open[m.Value] {
				inner := describe(m.Value)
				named := *inner
				named.Name, held[inner] = m.Name, true
				part.Parts = append(part.Parts, &named)
			}
		}
		delete(open, module)
		return part
	}
	for _, module := range slices.Backward(c.modules) {
		if u := c.uses[module]; wanted(u.exists) {
			top := describe(module)
			top.Name, tops = cmp.Or(u.called, u.listed), append(tops, top)
		}
	}
	slices.Reverse(tops)
	return slices.DeleteFunc(tops, func(top *Part) bool { return held[top] })
}

func (st *State) ownPart(module py.Value, wanted func(guard.Guard) bool) *Part {
	part := &Part{}
	var own []Member
	doubtful := false
	switch module := module.(type) {
	case *py.Instance:
		part.Class, part.Built = module.Class.Name, st.SiteOf(st.In.Get(module.Attrs, builtAttr))
		if home := module.Class.Module; home.IsModel && strings.HasPrefix(home.Name, "_") {
			part.Class = ""
		}
		own = st.Members(module, Parameters, false)
	case *py.Symbol:
		if opaque, ok := module.Facts.(*OpaqueModule); ok {
			doubtful = !opaque.IsShown
			for _, weights := range opaque.Parameters() {
				own = append(own, Member{Guard: guard.True, Value: weights})
			}
		}
		if module.Loss != nil {
			part.Built = module.Loss.At
		}
	}
	for i, m := range own {
		if v := tensor.Of(m.Value).Own(); v.Leaf != nil && wanted(m.Guard) {
			part.Parameters = append(part.Parameters, Parameter{m.Name, v.Leaf, v.RequiresGrad, doubtful || v.Leaf.Summary && i > 0, tensor.Of(m.Value).Meta})
		}
	}
	return part
}
