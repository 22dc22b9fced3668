package syntax

// Scope is where a name lives.
type Scope uint8

// Class bodies and comprehensions have no frame: they use that of the enclosing Code.
const (
	Global  Scope = iota // the module's names, then the builtins
	Local                // slot Slot of the frame Depth functions outwards
	InClass              // bound by the class body that is running; a read falls back to Global
)

// Name reads or binds a variable.
type Name struct {
	Range
	ID    string
	Scope Scope
	Depth uint8
	Slot  int32
}

// Constant is a literal. Value is nil (None), bool, int64, float64, string or Ellipsis.
// Bytes, complex numbers and integers that overflow are a BadExpr.
type Constant struct {
	Range
	Value any
}

// Ellipsis is the value of `...`.
type Ellipsis struct{}

// Format is an f-string: string Constants and the interpolated expressions, in order.
// An interpolation with a format spec or a conversion other than !s is wrapped in a Formatted.
type Format struct {
	Range
	Parts []Expr
}

// Formatted is an interpolation whose text is not plain str(Value).
type Formatted struct {
	Range
	Value Expr
}

// Attribute is Object.Name. Private names are not mangled.
type Attribute struct {
	Range
	Object Expr
	Name   string
}

// Subscript is Object[Index]; several indices are a Sequence of kind Tuple.
type Subscript struct {
	Range
	Object, Index Expr
}

// Slice is Low:High:Step, each of which may be nil.
type Slice struct {
	Range
	Low, High, Step Expr
}

// Call is Callee(Args). Its last byte is the closing parenthesis.
type Call struct {
	Range
	Callee Expr
	Args   []Arg
}

// MethodOf returns the callee of a call such as Object.Name(), or nil for any other node.
func MethodOf(node Node) (method *Attribute) {
	if call, ok := node.(*Call); ok {
		method, _ = call.Callee.(*Attribute)
	}
	return method
}

// Arg is one argument. Stars is 1 for *value and 2 for **value.
type Arg struct {
	Range
	Keyword string
	Stars   uint8
	Value   Expr
}

// Operator is an operator as it is spelled: "+", "//", "not", "is not", "not in", "and". `<>` is "!=".
type Operator string

// Unary is -x, +x, ~x or `not x`.
type Unary struct {
	Range
	Op      Operator
	Operand Expr
}

// Binary is an arithmetic or bitwise operation.
type Binary struct {
	Range
	Op          Operator
	Left, Right Expr
}

// Logical is `and` or `or`.
type Logical struct {
	Range
	Op          Operator
	Left, Right Expr
}

// Compare is a chain of comparisons, with one more operand than operators.
type Compare struct {
	Range
	Ops      []Operator
	Operands []Expr
}

// Conditional is `Then if Test else Else`.
type Conditional struct {
	Range
	Test, Then, Else Expr
}

// Collection is the type that a display or a comprehension builds.
type Collection uint8

// The collections.
const (
	Tuple Collection = iota
	List
	Set
	Dict
	Generator
)

// Sequence is a tuple, list or set display, or such a target of an assignment.
type Sequence struct {
	Range
	Kind  Collection
	Items []Expr
}

// Starred is *Value in a Sequence.
type Starred struct {
	Range
	Value Expr
}

// Mapping is a dict display. A nil key stands for **value.
type Mapping struct {
	Range
	Keys, Values []Expr
}

// Comprehension builds a collection. Key is set for a Dict only.
type Comprehension struct {
	Range
	Kind       Collection
	Key, Value Expr
	Clauses    []Clause
}

// Clause is `for Target in Iterable if Tests[0] if ...`.
type Clause struct {
	Target, Iterable Expr
	Tests            []Expr
}

// Lambda makes a function.
type Lambda struct {
	Range
	Function *Function
}

// Walrus is Target := Value.
type Walrus struct {
	Range
	Target *Name
	Value  Expr
}

// Yield is `yield Value` or `yield from Value`; Value may be nil.
type Yield struct {
	Range
	Value Expr
	From  bool
}

// BadExpr is an expression whose value the tree does not hold.
type BadExpr struct{ Range }
