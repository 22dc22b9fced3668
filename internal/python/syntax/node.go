package syntax

// kind is a type of tree-sitter node. Types that are lowered alike share one.
type kind uint8

const (
	kindOther kind = iota
	kindAtom
	kindEllipsis
	kindAttribute
	kindSubscript
	kindSlice
	kindCall
	kindArguments
	kindKeyword
	kindDoubleStar
	kindUnary
	kindNot
	kindBinary
	kindLogical
	kindCompare
	kindConditional
	kindWalrus
	kindLambda
	kindYield
	kindAs
	kindWrapper
	kindAnnotation
	kindTuple
	kindTupleTarget
	kindList
	kindSet
	kindDict
	kindPair
	kindListComprehension
	kindSetComprehension
	kindDictComprehension
	kindGenerator
	kindForClause
	kindParameters
	kindParameter
	kindKeywordSeparator
	kindPositionalSeparator
	kindExpression
	kindAssign
	kindAugAssign
	kindReturn
	kindRaise
	kindAssert
	kindDelete
	kindPass
	kindBreak
	kindContinue
	kindGlobal
	kindNonlocal
	kindImport
	kindImportFrom
	kindAliasedImport
	kindWildcardImport
	kindFor
	kindDef
	kindClass
)

var kindsByName = map[string]kind{
	"identifier":               kindAtom,
	"ellipsis":                 kindEllipsis,
	"attribute":                kindAttribute,
	"subscript":                kindSubscript,
	"slice":                    kindSlice,
	"call":                     kindCall,
	"argument_list":            kindArguments,
	"keyword_argument":         kindKeyword,
	"dictionary_splat":         kindDoubleStar,
	"dictionary_splat_pattern": kindDoubleStar,
	"unary_operator":           kindUnary,
	"not_operator":             kindNot,
	"binary_operator":          kindBinary,
	"boolean_operator":         kindLogical,
	"comparison_operator":      kindCompare,
	"conditional_expression":   kindConditional,
	"named_expression":         kindWalrus,
	"lambda":                   kindLambda,
	"yield":                    kindYield,
	"as_pattern":               kindAs,
	"parenthesized_expression": kindWrapper,
	"as_pattern_target":        kindWrapper,
	"type":                     kindAnnotation,
	"tuple":                    kindTuple,
	"expression_list":          kindTuple,
	"pattern_list":             kindTuple,
	"tuple_pattern":            kindTupleTarget,
	"list":                     kindList,
	"list_pattern":             kindList,
	"set":                      kindSet,
	"dictionary":               kindDict,
	"pair":                     kindPair,
	"list_comprehension":       kindListComprehension,
	"set_comprehension":        kindSetComprehension,
	"dictionary_comprehension": kindDictComprehension,
	"generator_expression":     kindGenerator,
	"for_in_clause":            kindForClause,
	"parameters":               kindParameters,
	"lambda_parameters":        kindParameters,
	"default_parameter":        kindParameter,
	"typed_parameter":          kindParameter,
	"typed_default_parameter":  kindParameter,
	"keyword_separator":        kindKeywordSeparator,
	"positional_separator":     kindPositionalSeparator,
	"expression_statement":     kindExpression,
	"assignment":               kindAssign,
	"augmented_assignment":     kindAugAssign,
	"return_statement":         kindReturn,
	"raise_statement":          kindRaise,
	"assert_statement":         kindAssert,
	"delete_statement":         kindDelete,
	"pass_statement":           kindPass,
	"break_statement":          kindBreak,
	"continue_statement":       kindContinue,
	"global_statement":         kindGlobal,
	"nonlocal_statement":       kindNonlocal,
	"import_statement":         kindImport,
	"import_from_statement":    kindImportFrom,
	"aliased_import":           kindAliasedImport,
	"wildcard_import":          kindWildcardImport,
	"for_statement":            kindFor,
	"function_definition":      kindDef,
	"class_definition":         kindClass,
}

// cell is one named node of tree-sitter's. Its offsets are into a shape; size counts it and its descendants.
type cell struct {
	start, end, size int32
	kind             kind
}

// node is a cell and then its descendants in pre-order. The nil node is an absent one.
type node []cell

// siblings is a run of nodes.
type siblings []cell

func (n node) kind() kind {
	if len(n) == 0 {
		return kindOther
	}
	return n[0].kind
}

func (n node) start() int32       { return n[0].start }
func (n node) end() int32         { return n[0].end }
func (n node) children() siblings { return siblings(n[1:]) }
func (n node) first() node        { return n.children().peek() }

// pair returns the first two children.
func (n node) pair() (first, second node) {
	children := n.children()
	return children.next(), children.peek()
}

func (s siblings) peek() node {
	if len(s) == 0 {
		return nil
	}
	return node(s[:s[0].size])
}

// next takes the first node, if there is one.
func (s *siblings) next() node {
	n := s.peek()
	*s = (*s)[len(n):]
	return n
}

// take takes the first node if it is of the given kind.
func (s *siblings) take(k kind) node {
	if s.peek().kind() != k {
		return nil
	}
	return s.next()
}

func (s siblings) count() int {
	count := 0
	for s.next() != nil {
		count++
	}
	return count
}
