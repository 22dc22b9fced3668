package py

// Args are the arguments of a call. A value may be absent on some paths; see Choice.
type Args struct {
	Positional []Value
	Keywords   []Keyword
	// Open says that there may be further arguments.
	Open bool
	// Source is the unknown mapping that further keywords come from, or nil.
	Source *Symbol
}

// Keyword is one named argument.
type Keyword struct {
	Name  string
	Value Value
}

// Positional builds Args from values.
func Positional(values ...Value) Args { return Args{Positional: values} }

// At returns a positional argument, or nil.
func (a Args) At(index int) Value {
	if index >= 0 && index < len(a.Positional) {
		return a.Positional[index]
	}
	return nil
}

// Get returns the argument given by position or by name, or nil.
func (a Args) Get(index int, name string) Value {
	if value := a.At(index); value != nil {
		return value
	}
	for _, keyword := range a.Keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	return nil
}

// Named returns a keyword argument, or nil.
func (a Args) Named(name string) Value { return a.Get(-1, name) }

// After drops the first positional arguments.
func (a Args) After(count int) Args {
	a.Positional = a.Positional[min(count, len(a.Positional)):]
	return a
}

// Values lists all the arguments.
func (a Args) Values() []Value {
	values := a.Positional[:len(a.Positional):len(a.Positional)]
	for _, keyword := range a.Keywords {
		values = append(values, keyword.Value)
	}
	return values
}
