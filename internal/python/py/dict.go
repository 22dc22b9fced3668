package py

// Dict is a dict, and also the attributes of an object, a class or a module.
// A value that is absent on some paths is a Choice without an alternative for them.
type Dict struct {
	Table
	// Open says that there may be other keys.
	Open bool
	// Facts belongs to the Library.
	Facts any

	Birth Birth
	// Symbolic says that some key is not a constant.
	Symbolic bool
	// Registry says that the dict was made at the top level of a module, where imports may fill it.
	Registry bool
	Identity *Symbol
	// Spellings has the keys that Heap.KeyOf changes, such as tuples, as the program gave them.
	Spellings map[any]Value
}

// PairKey is a tuple or a slice as a key: a linked list, which Go can compare.
type PairKey struct{ First, Rest any }

// Spelled returns a key as the program gave it.
func (d *Dict) Spelled(key any) Value {
	if d.Spellings != nil && d.Spellings[key] != nil {
		return d.Spellings[key]
	}
	return key
}

// AsDict returns a dict, or the one inside an instance of a subclass; else nil.
func AsDict(value Value) *Dict {
	if instance, ok := value.(*Instance); ok {
		value = instance.Storage
	}
	d, _ := value.(*Dict)
	return d
}

// AsList returns a list, or the one inside an instance of a subclass; else nil.
func AsList(value Value) *List {
	if instance, ok := value.(*Instance); ok {
		value = instance.Storage
	}
	list, _ := value.(*List)
	return list
}
