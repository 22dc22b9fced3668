package syntax

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/source"
)

// damageOf parses every body, and returns the text of all damage.
func damageOf(module *Module) []string {
	inspectAll(module, func(Node) {})
	var texts []string
	for _, at := range module.Damage() {
		texts = append(texts, at.of(module.File.Text))
	}
	return texts
}

var halfTyped = []string{
	"x = f(a,", "x = [f(a]", "x = a)", "x = 'abc", `x = f"{a`, `x = f"{a"`, `"""`, `'''Half`, "x =", "self.", "x = a b",
	"if x:", "if x", "for x in", "else:\n            a", "try:\n            a", "a\n            b", "a\n      b", "1 = x", "x = a as b",
	"def inner():", "@decorator", "%magic", "x = $a", "x = else", "a.'b'", "x = \x00", "with a as 1: pass",
}

func TestHalfTypedCodeCostsOnlyItsStatement(t *testing.T) {
	for _, text := range halfTyped {
		damaged := "def second(self):\n        y = 1\n        " + text
		for _, rest := range []string{
			"\n\n    @property\n    def third(self):\n        \"\"\"Doc.\"\"\"\n        return (3)\n",
			"\nif ready:\n    main()\n",
			"",
		} {
			module := parse(t, "class A:\n    def first(self):\n        \"\"\"Doc.\"\"\"\n    "+damaged+rest)
			if got := damageOf(module); len(got) != 1 || !strings.HasSuffix(text, got[0]) {
				t.Errorf("%q before %q damages %q", text, rest, got)
			}
		}
	}
}

func TestDamageOutsideFunctions(t *testing.T) {
	for _, c := range [][2]string{
		{"a = 1\nb =\nc = 3\n", "b ="},
		{"a = f(1,\nb = 2\n", "a = f(1,"},
		{"if a:\n  b c\n  d\n", "b c"},
		{"if a b:\n  def f(): pass\nelse:\n  c\nd\n", "if a b:\n  def f(): pass|else:\n  c"},
		{"class A:\n  def f(self, x\n    a\n  def g(self): pass\n", "def f(self, x\n    a"},
		{"class A:\n  def f(self)\n    a\n  def g(self): pass\n", "def f(self)"},
		{"class A:\n  def f(self):\n  def g(self): pass\n", "def f(self):"},
		{"def f():\n  a + \\\ndef g(): pass\n", "a + \\"},
		{"class A:\nb\n", "class A:"},
		{"  a = 1\nb = 2\n", "a = 1"},
		{"!pip install x\nb\n", "!pip install x"},
	} {
		if got := strings.Join(damageOf(parse(t, c[0])), "|"); got != c[1] {
			t.Errorf("%q damages %q, want %q", c[0], got, c[1])
		}
	}
}

func TestHalfTypedLinesAreCompleted(t *testing.T) {
	// 1j is a value that the tree does not hold.
	for text, reads := range map[string]string{
		"y = f(a, [b":       "y = f(a, [b])",
		"y = f(a + , k=)":   "y = f(a + 1j, k=1j)",
		"y =":               "y = 1j",
		"y += a.":           "y += 1j",
		`f(a, f"{b} and`:    "f(a, 1j)",
		"y = {a: b[c:":      "y = {a: b[c:]}",
		"y = lambda":        "",
		"if a and":          "if a and 1j: pass",
		"if a ==\n  b":      "if a == 1j: b",
		"for a in":          "for a in 1j: pass",
		"while f(a":         "while f(a): pass",
		"def f(a, /)\n  b":  "def f(a, /): b",
		"for a in f(b":      "for a in f(b): pass",
		"y = [a for a in b": "y = [a for a in b]",
	} {
		module := parse(t, text)
		got, damage := dump(module.Body), module.Damage()
		if len(damage) != 1 || damage[0].Completed != (reads != "") || reads != "" && got != dump(parse(t, reads).Body) {
			t.Errorf("%q reads as %s, with the damage %v", text, got, damage)
		}
	}
}

func TestLostStatementKeepsWhatItNames(t *testing.T) {
	for text, want := range map[string]string{
		"b, a.c = g(a d.e, 'f')": `[(BadStmt [g a@0:0 d] [b@0:1 (Attribute a@0:0 "c")])]`,
		"return a b":             `[(BadStmt [a@0:0 b] []) (Return (BadExpr))]`,
		"if a b:\n  return\n c":  `[(BadStmt [a@0:0 b] []) (If (BadExpr) [(Return (BadExpr))] []) (ExprStmt c)]`,
		"yield a b":              `[]`,
	} {
		if got := dump(parse(t, "def f(a):\n "+text).Functions[0].Code().Body); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestDamageNamesTheLineAtFault(t *testing.T) {
	const text = "def f():\n a\n if b:\n  c\n elif d e:\n  g\n h(\n"
	module := parse(t, text)
	damageOf(module)
	if got := module.Damage(); len(got) != 2 || int(got[0].At) != strings.Index(text, "elif") || int(got[1].At) != strings.Index(text, "h(") {
		t.Errorf("the damage is %v", got)
	}
}

func TestCommentsAndLogicalLines(t *testing.T) {
	file := source.NewFile("test.py", "# one\nx = f('#', # two\n  f'{a[\"#\"]}')  # three\n\nif a and \\\n b:\n\t'''\n# no\n''' # four")
	texts := func(ranges []Range) (texts []string) {
		for _, at := range ranges {
			texts = append(texts, at.In(file).Text())
		}
		return texts
	}
	if got, want := texts(Comments(file)), []string{"# one", "# two", "# three", "# four"}; !slices.Equal(got, want) {
		t.Errorf("comments are %q, want %q", got, want)
	}
	want := []string{"x = f('#', # two\n  f'{a[\"#\"]}')", "if a and \\\n b:", "'''\n# no\n'''"}
	if got := texts(LogicalLines(file)); !slices.Equal(got, want) {
		t.Errorf("lines are %q, want %q", got, want)
	}
}

func indented(levels int) string {
	var text strings.Builder
	for level := range levels {
		text.WriteString(strings.Repeat(" ", level) + "if a:\n")
	}
	return text.String() + strings.Repeat(" ", levels) + "b\n"
}

func randomBytes(count int) string {
	junk := make([]byte, count)
	_, _ = rand.NewChaCha8([32]byte{}).Read(junk)
	return string(junk)
}

func TestHostileInput(t *testing.T) {
	repeat := strings.Repeat
	for _, c := range []struct {
		name, text string
		refusal    error
		damaged    int
	}{
		{name: "nested parentheses", text: repeat("(", 100_000) + repeat(")", 100_000), refusal: errTooDeep},
		{name: "199 parentheses", text: repeat("(", 199) + "a" + repeat(")", 199)},
		{name: "nested f-strings", text: repeat(`f"{`, 10_000) + "a" + repeat(`}"`, 10_000), damaged: 1},
		{name: "long sum", text: "a" + repeat("+a", 100_000), damaged: 1},
		{name: "900 terms", text: "a" + repeat("+a", 900)},
		{name: "long chain of calls", text: "a" + repeat(".b()", 10_000), damaged: 1},
		{name: "nested lambdas", text: repeat("lambda:", 300) + "a", damaged: 1},
		{name: "headers on one line", text: repeat("if a:", 5000) + "b", damaged: 1},
		{name: "3,000 elifs", text: "if a: b\n" + repeat("elif a: b\n", 3000)},
		{name: "30,000 elifs", text: "if a: b\n" + repeat("elif a: pass\n", 30_000), damaged: 1},
		{name: "3,000 cases", text: "match a:\n" + repeat(" case 1: b\n", 3000)},
		{name: "10,000 contexts", text: "with a" + repeat(", a", 10_000) + ": b", damaged: 1},
		{name: "190 indents", text: indented(190)},
		{name: "1,500 indents", text: indented(1500), refusal: errTooDeep},
		{name: "20 MB string", text: "a = '" + repeat("b", 20<<20) + "'"},
		{name: "lines in an unterminated string", text: "'''\n" + repeat("a\n", 20_000), damaged: 1},
		{name: "unterminated strings", text: repeat("a = 'b\n", 20_000), refusal: errJunk},
		{name: "unterminated f-strings", text: repeat("a = f'{(\n", 20_000), refusal: errJunk},
		{name: "2 MB list", text: "a = [" + repeat("1,", 1<<20) + "]", damaged: 1},
		{name: "2 MB of statements", text: repeat("a = f(x, 1)\n", 170_000)},
		{name: "2 MB function", text: "def f():\n" + repeat(" a = f(x,1)\n", 170_000)},
		{name: "20 MB list in a function", text: "def f():\n [" + repeat("1,", 10<<20) + "]", damaged: 1},
		{name: "random bytes", text: randomBytes(1 << 20), refusal: errJunk},
		{name: "comment lines", text: "def f():\n a\n" + repeat(" # b\n", 5000) + " c"},
		{name: "continuations", text: "a = " + repeat("\\\n", 20_000) + "b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			module, err := Parse(source.NewFile("test.py", c.text))
			if !errors.Is(err, c.refusal) {
				t.Fatalf("error is %v, want %v", err, c.refusal)
			}
			if err == nil && len(damageOf(module)) != c.damaged {
				t.Errorf("%d parts are damaged, want %d", len(damageOf(module)), c.damaged)
			}
		})
	}
}

func TestOurLimitsAreToldFromSyntaxErrors(t *testing.T) {
	for statement, beyondLimits := range map[string]bool{
		"a = [" + strings.Repeat("1,", maxShapeBytes) + "]": true,
		"a" + strings.Repeat("+a", 2*maxExpressionDepth):    true,
		"a b": false,
	} {
		for _, header := range []string{"", "if a:\n ", "def f():\n "} {
			module := parse(t, header+statement+"\nsound = 1\n")
			damageOf(module)
			if got := module.Damage(); len(got) != 1 || got[0].BeyondLimits != beyondLimits {
				t.Errorf("%.20q gives %v", header+statement, got)
			}
		}
	}
}
