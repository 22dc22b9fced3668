package distributed

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/summary"
	"gradvet/internal/torch/nn"
	"gradvet/internal/torch/tensor"
)

// noteHiddenUses says which parameters may lie behind the unknown or sampled parts of a graph, though no unknown code was given them.
func (pg *Group) noteHiddenUses(r *reducer, seen *event.Reduction) {
	seen.ReadAt, seen.Exposed = map[*event.Leaf]int{}, map[*event.Leaf]bool{}
	if !slices.ContainsFunc(r.managed, func(p tensor.Base) bool {
		return p.Guard != guard.False && !slices.Contains(seen.Ready[p.Leaf], seen.Fired)
	}) {
		return
	}
	for _, p := range r.managed {
		seen.ReadAt[p.Leaf] = p.ReadAt
	}
	modules := pg.modules.Members(r.module, nn.Modules, true)
	if seen.Spelt = pg.spelt(r, modules); seen.Complete {
		return
	}
	for _, m := range modules {
		module, ok := m.Value.(*py.Instance)
		if !ok {
			continue
		}
		if module.Class.Open || module.Attrs.Open || module.Incomplete() && (module.LookedUpAt > r.prepared[0].began || pg.callsAny(module.Class, "__getattr__")) {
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

// spelt gives what Reduction.Spelt holds. A parent comes before its parts among the modules.
func (pg *Group) spelt(r *reducer, modules []nn.Member) map[*event.Leaf]int {
	owner := func(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }
	depths, listsParts := map[string]int{}, map[*py.Class]bool{}
	for _, m := range modules {
		module, ok := m.Value.(*py.Instance)
		if !ok || module.LookedUpAt > 0 || module.Attrs.Stored("_items") != nil {
			continue
		}
		if _, known := listsParts[module.Class]; !known {
			listsParts[module.Class] = pg.callsAny(module.Class, "__getattr__", "children", "named_children")
		}
		if !listsParts[module.Class] {
			depths[m.Name] = depths[owner(m.Name)] + 1
		}
	}
	spelt := map[*event.Leaf]int{}
	for _, p := range pg.modules.Members(r.module, nn.Parameters, true) {
		spelt[tensor.Of(p.Value).Own().Leaf] = depths[owner(p.Name)]
	}
	return spelt
}

// callsAny reports whether a class of the project calls one of some names after its construction.
func (pg *Group) callsAny(class *py.Class, names ...string) bool {
	for _, base := range class.MRO {
		if base.Module == nil || base.Module.IsModel {
			continue
		}
		for member := range pg.In.Entries(base.Attrs) {
			name, _ := member.Key.(string)
			if method := base.Method(name); method != nil && name != "__init__" {
				if pg.In.Consult(method); summary.Of(method.Syntax).Calls.HasAny(names...) {
					return true
				}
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
