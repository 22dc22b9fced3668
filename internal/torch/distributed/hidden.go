package distributed

import (
	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// noteHiddenUses says which parameters may lie behind the unknown parts of a graph, though no unknown code was given them.
func (pg *Group) noteHiddenUses(r *reducer, seen *event.Reduction) {
	seen.ReadAt, seen.Exposed = map[*event.Leaf]int{}, map[*event.Leaf]bool{}
	for _, p := range r.managed {
		seen.ReadAt[p.Leaf] = p.ReadAt
	}
	for _, m := range pg.modules.Members(r.module, nn.Modules, true) {
		module, ok := m.Value.(*py.Instance)
		if !ok {
			continue
		}
		if module.Class.Open || module.Attrs.Open || module.Incomplete() && pg.looksUpByName(module.Class) {
			pg.expose(module, seen.Exposed, 0)
			continue
		}
		for attribute := range pg.In.Entries(module.Attrs) {
			if container := attribute.Value; py.AsList(container) != nil || py.AsDict(container) != nil {
				pg.expose(container, seen.Exposed, 0)
			}
		}
	}
}

// looksUpByName reports whether a class of the project calls getattr after its construction.
func (pg *Group) looksUpByName(class *py.Class) bool {
	for _, base := range class.MRO {
		if base.Module == nil || base.Module.IsModel {
			continue
		}
		for member := range pg.In.Entries(base.Attrs) {
			name, _ := member.Key.(string)
			if method := base.Method(name); method != nil && name != "__init__" && summary.Of(method.Syntax).Calls.HasAny("getattr", "__getattr__") {
				return true
			}
		}
	}
	return false
}

// expose adds a parameter, or those of a module or a container.
func (pg *Group) expose(v py.Value, exposed map[*event.Leaf]bool, depth int) {
	for _, alternative := range pg.In.Alternatives(v) {
		if list := py.AsList(alternative.Value); list != nil && depth < pg.Limits.Nesting {
			for _, item := range list.Values() {
				pg.expose(item, exposed, depth+1)
			}
		}
		if d := py.AsDict(alternative.Value); d != nil && depth < pg.Limits.Nesting {
			for entry := range pg.In.Entries(d) {
				pg.expose(entry.Value, exposed, depth+1)
			}
		}
		if t := tensor.Of(alternative.Value); t != nil && len(t.Bases) > 0 {
			exposed[t.Own().Leaf] = true
		} else if module, ok := alternative.Value.(*py.Instance); ok && pg.modules.IsModule(module.Class) {
			for _, p := range pg.modules.Members(module, nn.Parameters, true) {
				exposed[tensor.Of(p.Value).Own().Leaf] = true
			}
		}
	}
}
