package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"gradvet/internal/source"
)

func parse(t testing.TB, text string) *Module {
	t.Helper()
	module, err := Parse(source.NewFile("test.py", text))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func inspectAll(module *Module, visit func(Node)) {
	for _, stmt := range module.Body {
		Inspect(stmt, func(n Node) bool { visit(n); return true })
	}
}

var expressionCases = [][2]string{
	{`a.b(c, *d, e=1, **f)`, `(Call (Attribute a "b") [(Arg "" 0 c) (Arg "" 1 d) (Arg "e" 0 1) (Arg "" 2 f)])`},
	{`a is not b not in c <= d`, `(Compare [is not not in <=] [a b c d])`},
	{`not a or b and -c ** ~d`, `(Logical or (Unary not a) (Logical and b (Unary - (Binary ** c (Unary ~ d)))))`},
	{`x[1:, ::2, ...]`, `(Subscript x (Sequence tuple [(Slice 1 _ _) (Slice _ _ 2) Ellipsis{}]))`},
	{`x[a,]`, `(Subscript x (Sequence tuple [a]))`},
	{`x[*a]`, `(Subscript x (Sequence tuple [(Starred a)]))`},
	{`{**a, b: {c}}`, `(Mapping [_ b] [a (Sequence set [c])])`},
	{`(a), (a,), ()`, `(Sequence tuple [a (Sequence tuple [a]) (Sequence tuple [])])`},
	{`{k: v for k, v in a if b}`, `(Comprehension dict k@0:0 v@0:1 [(Clause (Sequence tuple [k@0:0 v@0:1]) a [b])])`},
	{`f(x async for x in y)`, `(Call f [(Arg "" 0 (Comprehension generator _ x@0:0 [(Clause x@0:0 y [])]))])`},
	{`lambda x=lambda: 1: not x`, `(Lambda [(Param "x" plain (Lambda [] _ [(Return 1)]) _)] _ [(Return (Unary not x@0:0))])`},
	{"(a +  # note\nb.\n c)", `(Binary + a (Attribute b "c"))`},
	{`größe`, `größe`},

	{`[None, True, 0x1E, 1_000, 0b11, 1e-3, .5]`, `(Sequence list [None true 30 1000 3 0.001 0.5])`},
	{`[1j, 99999999999999999999, b'\N', '\N{DASH}']`, `(Sequence list [(BadExpr) (BadExpr) (BadExpr) (BadExpr)])`},
	{`1if a else 2`, `(Conditional a 1 2)`},
	{`'a\n\x41\101\u00e9\d\'' r"\n" """"q" """`, `"a\nAAé\\d'\\n\"q\" "`},
	{`f"a{x}{{b}}{y!r:>{w}}{z=}" 'c' f"{d["k"]!s}"`, `(Format ["a" x "{b}" (Formatted y) (Formatted z) "c" (Subscript d "k")])`},
	{`f"{a != b}{f'{c}'}"`, `(Format [(Compare [!=] [a b]) (Format [c])])`},

	// The grammar gets these wrong, or lacks them.
	{`[*a.b(), *c or d]`, `(Sequence list [(Starred (Call (Attribute a "b") [])) (Starred (Logical or c d))])`},
	{`a, *[x]`, `(Sequence tuple [a (Starred (Sequence list [x]))])`},
	{`a ^ b & c`, `(Binary ^ a (Binary & b c))`},
	{`(y := a if b else c)`, `(Walrus y (Conditional b a c))`},
	{`await a ** 2`, `(Binary ** a 2)`},
	{`f"{n:=.2f}"`, `(Format [(Formatted n)])`},
	{`t"a{x}"`, `(Format [(BadExpr) x (BadExpr)])`},

	// Python 2.
	{"`a` <> 0777L", `(Compare [!=] [(Format [(Formatted (Sequence tuple [a]))]) 511])`},
	{`x.cuda(async=True)`, `(Call (Attribute x "cuda") [(Arg "async" 0 true)])`},
	{`ur'a'`, `"a"`},
}

func TestExpressions(t *testing.T) {
	for _, c := range expressionCases {
		if got, want := dump(parse(t, "v = "+c[0]).Body), "[(Assign [v] "+c[1]+" _)]"; got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

var statementCases = [][2]string{
	{"'doc'\npass\n...\ntype X[T = int] = list[T]", ``},
	{`a, *b = (c) = d`, `(Assign [(Sequence tuple [a (Starred b)]) c] d _)`},
	{"a, b = c[0], [1]\n[d], e = f", `(Assign [(Sequence tuple [a b])] (Sequence tuple [(Subscript c 0) (Sequence list [1])]) _) (Assign [(Sequence tuple [(Sequence list [d]) e])] f _)`},
	{`a: A[B] | C; a.b: int = 1`, `(Assign [a] _ (Binary | (Subscript A B) C)) (Assign [(Attribute a "b")] 1 int)`},
	{`a //= 2; a ^= b;`, `(AugAssign // a 2) (AugAssign ^ a b)`},
	{`type(x).a = 1`, `(Assign [(Attribute (Call type [(Arg "" 0 x)]) "a")] 1 _)`},
	{"match = print\nmatch[case]", `(Assign [match] print _) (ExprStmt (Subscript match case))`},
	{`del a, b[0]; assert a, b; raise a from b`, `(Delete [a (Subscript b 0)]) (Assert a) (Raise a)`},
	{"if a: b\nelif c:\n\td\nelse:\n  e", `(If a [(ExprStmt b)] [(If c [(ExprStmt d)] [(ExprStmt e)])])`},
	{"while a := b: break\nelse: c", `(While (Walrus a b) [(Break)] [(ExprStmt c)])`},
	{"async for a in b, c: continue", `(For a (Sequence tuple [b c]) [(Continue)] [])`},
	{`with a if b else c as d, e: pass`, `(With (Conditional b a c) d [(With e _ [])])`},
	{`with (a as b.c, d as (e, f),): pass`, `(With a (Attribute b "c") [(With d (Sequence tuple [e f]) [])])`},
	{
		"try: a\nexcept* A as e: pass\nexcept A, B, C: pass\nexcept: pass\nelse: b\nfinally: c",
		`(Try [(ExprStmt a)] [(Handler A e []) (Handler (Sequence tuple [A B C]) _ []) (Handler _ _ [])] [(ExprStmt b)] [(ExprStmt c)])`,
	},
	{`import a.b, c . d as e`, `(Import "a.b" 0 "" false a) (Import "c.d" 0 "" true e)`},
	{"from ...a import (b as c, d)\nfrom . import *", `(Import "a" 3 "b" true c) (Import "a" 3 "d" false d) (Import "" 1 "*" false _)`},
	{
		"@d\nasync def f[T: (A, B) = A](a, /, b: B = 1, *c: *Ts, d, **e) -> R: yield from a",
		`(FunctionDef f [d] [(Param "a" positional _ _) (Param "b" plain 1 B) (Param "c" * _ Ts) (Param "d" keyword _ _) (Param "e" ** _ _)] R [(ExprStmt (Yield a@0:0 true))])`,
	},
	{"def f(*, a): return", `(FunctionDef f [] [(Param "a" keyword _ _)] _ [(Return _)])`},
	{"class A[T](B, m=C): x = y", `(ClassDef A [] [(Arg "" 0 B) (Arg "m" 0 C)] [(Assign [x@class] y _)])`},
	{
		"match a:\n case -1 | None: b\n case P(k=[p, *_], j=Q.r) if p: c\n case n: d",
		`(Assign [<subject>@0:0] a _) (If (Logical or (Compare [==] [<subject>@0:0 (Unary - 1)]) (Compare [is] [<subject>@0:0 None])) [(ExprStmt b)] ` +
			`[(Assign [p] (BadExpr) _) (If (Logical and (BadExpr) p) [(ExprStmt c)] [(Assign [n] <subject>@0:0 _) (ExprStmt d)])])`,
	},

	// Python 2.
	{"print 'a', f()\nprint >>a, b", `(ExprStmt (Sequence tuple ["a" (Call f [])])) (ExprStmt (Sequence tuple [(Binary >> print a) b]))`},
	{"exec code in a", `(ExprStmt (Compare [in] [code a]))`},
	{"try: raise A, 'b'\nexcept A, e: pass", `(Try [(Raise A)] [(Handler A e [])] [] [])`},
	{"def f((a, b), c): c", `(FunctionDef f [] [(Param "" plain _ _) (Param "c" plain _ _)] _ [(ExprStmt c@0:1)])`},
}

func TestStatements(t *testing.T) {
	for _, c := range statementCases {
		if got, want := dump(parse(t, c[0]).Body), "["+c[1]+"]"; got != want {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, want)
		}
	}
}

func TestScopes(t *testing.T) {
	for _, c := range [][2]string{
		{"def f(a, b=a):\n c\n c = a, g", "f a c@0:2 c@0:2 a@0:0 g"},
		{"def f():\n global a\n a = 1\n def g(): a", "f a g@0:0 a"},
		{"def f(a):\n def g():\n  nonlocal a\n  a = lambda b: (a, b, g)", "f g@0:1 a@1:0 a@2:0 b@0:0 g@2:1"},
		{"def f(a):\n [a for a in a]\n b = a", "f a@0:2 a@0:2 a@0:0 b@0:1 a@0:0"},
		{"def f():\n [(b := a) for a in c]\n b", "f b@0:0 a@0:1 a@0:1 c b@0:0"},
		{"[lambda: a for a in b]", "a@1:0 a@0:0 b"},
		{"class A:\n a = 1\n [a for b in a]\n def f(s=a): a", "A a@class a b@0:0 a@class f@class a@class a"},
		{"def f(a, b):\n class A:\n  a = b\n  def g(): a", "f A@0:2 a@class b@0:1 g@class a@1:0"},
		{"def f():\n import a.b\n try: del c\n except E as e: pass", "f a@0:0 c@0:1 E e@0:2"},
	} {
		var names []string
		inspectAll(parse(t, c[0]), func(n Node) {
			if name, ok := n.(*Name); ok {
				names = append(names, dumpName(name))
			}
		})
		if got := strings.Join(names, " "); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestRanges(t *testing.T) {
	text := "if a:  # why\n  x: A | B = (b + c).d(*e, f'{g}' 'h')[1:, *i]\nelif j:\n  pass\n\n# end\n"
	var got []string
	inspectAll(parse(t, text), func(n Node) { got = append(got, n.Extent().of(text)) })
	call := "(b + c).d(*e, f'{g}' 'h')"
	want := []string{
		strings.TrimSuffix(text, "\n\n# end\n"), "a", "x: A | B = " + call + "[1:, *i]", "x", "A | B", "A", "B",
		call + "[1:, *i]", call, "(b + c).d", "b + c", "b", "c", "e", "f'{g}' 'h'", "g", "h", "1:, *i", "1:", "1", "*i", "i",
		"elif j:\n  pass", "j",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestFunctions(t *testing.T) {
	text := "def a(p):\n  def inner(): yield\n  [q for q in p]\nclass C:\n  if x:\n    def b(self): yield\n"
	var got []string
	for _, f := range parse(t, text).Functions {
		got = append(got, fmt.Sprintf("%s %t %q %d %t", f.Name, f.Class != nil, f.BodyRange.of(text), f.Code().Slots, f.Code().IsGenerator))
	}
	want := []string{`a false "def inner(): yield\n  [q for q in p]" 3 false`, `b true "yield" 1 true`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBodiesAreParsedOnFirstUse(t *testing.T) {
	module := parse(t, "def f():\n  x = = 1\n")
	Inspect(module.Body[0], func(Node) bool { return false })
	if damage := module.Damage(); len(damage) != 0 {
		t.Errorf("damage %v is known before the body is asked for", damage)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if len(module.Functions[0].Code().Body) != 1 || len(module.Damage()) != 1 {
				t.Error("the function is not damaged")
			}
		})
	}
	group.Wait()
}
