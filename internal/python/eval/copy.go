package eval

import (
	"gradvet/internal/python/py"
)

// Copy is copy.copy.
func (in *Interp) Copy(value py.Value) py.Value {
	return in.Map(value, func(value py.Value) py.Value {
		if instance := overriding(value, "__copy__"); instance != nil {
			return in.CallMethod(instance, "__copy__", py.Args{})
		}
		return in.copyObject(value, map[py.Value]py.Value{}, func(part py.Value) py.Value { return part })
	})
}

// DeepCopy is copy.deepcopy. The memo, which may be nil, has copies by their originals, as id(x) is x.
func (in *Interp) DeepCopy(value py.Value, memo *py.Dict) py.Value {
	const maxNesting = 100
	copies := map[py.Value]py.Value{}
	depth := 0
	var deep func(py.Value) py.Value
	deep = func(value py.Value) py.Value {
		if known, ok := copies[value]; ok {
			return known
		}
		if memo != nil && !py.IsConstant(value) && memo.Find(value) >= 0 {
			return in.Defined(memo.Entries[memo.Find(value)].Value)
		}
		if instance := overriding(value, "__deepcopy__"); instance != nil {
			if memo == nil {
				memo = in.NewDict()
			}
			copies[value] = in.CallMethod(instance, "__deepcopy__", py.Positional(memo))
			return copies[value]
		}
		if depth++; depth > maxNesting {
			depth--
			return in.Unknown()
		}
		defer func() { depth-- }()
		in.Spend(1)
		switch v := value.(type) {
		case *py.Choice:
			choice := &py.Choice{Alternatives: make([]py.Guarded, len(v.Alternatives))}
			for i, alternative := range v.Alternatives {
				choice.Alternatives[i] = py.Guarded{Guard: alternative.Guard, Value: deep(alternative.Value)}
			}
			return choice
		case *py.Method:
			return &py.Method{Self: deep(v.Self), Function: v.Function}
		case *py.Symbol:
			if copies[v] = in.Library.DeepCopy(v); copies[v] == nil {
				copies[v] = v
			}
			return copies[v]
		}
		return in.copyObject(value, copies, deep)
	}
	return deep(in.Narrow(value))
}

// copyObject copies one container or instance, with part applied to what it holds.
func (in *Interp) copyObject(value py.Value, copies map[py.Value]py.Value, part func(py.Value) py.Value) py.Value {
	switch v := value.(type) {
	case *py.List:
		list := in.ListOf(v.Kind, v.Items, v.Sampled)
		list.Fields, list.Limit, copies[v] = v.Fields, v.Limit, list
		for i := range list.Items {
			list.Items[i].Value = part(list.Items[i].Value)
		}
		return list
	case *py.Dict:
		d := &py.Dict{Birth: in.Now(), Open: v.Open, Table: py.Table{Entries: make([]py.Slot, 0, len(v.Entries))}}
		copies[v] = d
		for _, e := range v.Entries {
			if _, pending := e.Value.(*py.Lazy); e.Value != nil && !pending {
				in.Put(d, v.Spelled(e.Key), part(e.Value))
			}
		}
		return d
	case *py.Instance:
		instance := &py.Instance{Class: v.Class}
		copies[v] = instance
		instance.Attrs = in.copyObject(v.Attrs, copies, part).(*py.Dict)
		if v.Storage == v.Attrs {
			instance.Storage = instance.Attrs
		} else if v.Storage != nil {
			instance.Storage = in.copyObject(v.Storage, copies, part)
		}
		return instance
	}
	return value
}
