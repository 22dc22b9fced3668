package eval

// Copy is copy.copy.
func (in *Interp) Copy(value Value) Value {
	return in.Map(value, func(value Value) Value {
		return in.copyObject(value, map[Value]Value{}, func(part Value) Value { return part })
	})
}

// DeepCopy is copy.deepcopy.
func (in *Interp) DeepCopy(value Value) Value {
	const maxNesting = 100
	copies := map[Value]Value{}
	depth := 0
	var deep func(Value) Value
	deep = func(value Value) Value {
		if known, ok := copies[value]; ok {
			return known
		}
		if depth++; depth > maxNesting {
			depth--
			return in.Unknown()
		}
		defer func() { depth-- }()
		in.Spend(1)
		switch v := value.(type) {
		case *Choice:
			choice := &Choice{make([]Guarded, len(v.Alternatives))}
			for i, alternative := range v.Alternatives {
				choice.Alternatives[i] = Guarded{alternative.Guard, deep(alternative.Value)}
			}
			return choice
		case *Method:
			return &Method{deep(v.Self), v.Function}
		case *Symbol:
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
func (in *Interp) copyObject(value Value, copies map[Value]Value, part func(Value) Value) Value {
	switch v := value.(type) {
	case *List:
		list := in.listOf(v.Kind, v.items, v.Sampled)
		list.Fields, list.limit, copies[v] = v.Fields, v.limit, list
		for i := range list.items {
			list.items[i].Value = part(list.items[i].Value)
		}
		return list
	case *Dict:
		d := &Dict{born: in.now(), Open: v.Open, table: table{entries: make([]entry, 0, len(v.entries))}}
		copies[v] = d
		for _, e := range v.entries {
			if _, pending := e.value.(*lazy); e.value != nil && !pending {
				in.Put(d, v.spelled(e.key), part(e.value))
			}
		}
		return d
	case *Instance:
		instance := &Instance{Class: v.Class}
		copies[v] = instance
		instance.Attrs = in.copyObject(v.Attrs, copies, part).(*Dict)
		if v.storage == v.Attrs {
			instance.storage = instance.Attrs
		} else if v.storage != nil {
			instance.storage = in.copyObject(v.storage, copies, part)
		}
		return instance
	}
	return value
}
