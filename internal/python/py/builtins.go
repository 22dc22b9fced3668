package py

// The builtin classes. The interpreter gives them their methods at start-up.
var (
	ObjectClass   = &Class{Name: "object", Attrs: &Dict{}}
	NoneClass     = &Class{Name: "NoneType", Attrs: &Dict{}}
	TypeClass     = &Class{Name: "type", Attrs: &Dict{}}
	FunctionClass = &Class{Name: "function", Attrs: &Dict{}}
	IntClass      = &Class{Name: "int", Attrs: &Dict{}}
	BoolClass     = &Class{Name: "bool", Attrs: &Dict{}}
	FloatClass    = &Class{Name: "float", Attrs: &Dict{}}
	StrClass      = &Class{Name: "str", Attrs: &Dict{}}
	ListClass     = &Class{Name: "list", Attrs: &Dict{}}
	TupleClass    = &Class{Name: "tuple", Attrs: &Dict{}}
	SetClass      = &Class{Name: "set", Attrs: &Dict{}}
	DictClass     = &Class{Name: "dict", Attrs: &Dict{}}
	SliceClass    = &Class{Name: "slice", Attrs: &Dict{}}
)
