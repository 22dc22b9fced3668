package settings

import (
	"fmt"
	"strings"
	"testing"

	"gradvet/internal/source"
)

var formatCases = []struct{ name, text, want string }{
	{"c.yaml", "a: [1, 1e-4, 2., 1_000, 0x10, yes, Off, ~, None, '1', 1.2.3, !!float 1]\nb:", `{a:[1 0.0001f 2f 1000 16 True False None 'None' '1' '1.2.3' 1f] b:None}`},
	{"c.yaml", "a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\nc: {<<: [{x: 0}, *a], z: *a}", `{a:{x:1 y:2} b:{y:3 x:1} c:{x:0 y:2 z:{x:1 y:2}}}`},
	{"c.yml", "a: !!python/name:torch.nn.ReLU\nb: !include x\nc: !!python/tuple [1]\nd: &d [*d]", `{a:? b:? c:[1] d:[?]}`},
	{"c.yaml", "# nothing", `None`},
	{"c.json", `{"b": [1, 2.0, null, true], "a": {"c": "\u00e9"}, "b": []}`, `{b:[] a:{c:'é'}}`},
	{"c.toml", "a.b = 1_0\n[c.d]\ne = [1e-3, {f = true}]\n[[g]]\nh = 'x'\n[[g]]\n[g.i]\nj = 1979-05-27", `{a:{b:10} c:{d:{e:[0.001f {f:True}]}} g:[{h:'x'} {i:{j:?}}]}`},
}

func TestLoad(t *testing.T) {
	for _, c := range formatCases {
		expect(t, c.text, show(mustLoad(t, files{c.name: c.text}, c.name)), c.want)
	}
}

func TestPlaces(t *testing.T) {
	for _, c := range [][3]string{
		{"c.yaml", "é: 1\na:\n  b: 'on'  # why\n", "c.yaml:3 b: 'on'"},
		{"c.yaml", "a: {é: 1, b: true}", "c.yaml:1 b: true"},
		{"c.json", "{\"a\": {\"x\": 1,\n  \"b\": true}}", `c.json:2 "b": true`},
		{"c.toml", "[a]\nb = true # why", "c.toml:2 b = true"},
	} {
		expect(t, c[1], where(mustLoad(t, files{c[0]: c[1]}, c[0]).Get("a").Get("b").At), c[2])
	}
}

func TestBases(t *testing.T) {
	project := files{
		"c/base.yaml":   "A: {B: 1, C: 2}",
		"c/top.yaml":    "_BASE_: base.yaml\nA: {C: 3}",
		"c/absent.yaml": "_BASE_: none.yaml\nA: {C: 3}",
		"c/cycle.yaml":  "_BASE_: cycle.yaml\nA: 1",
	}
	for name, want := range map[string]string{"c/top.yaml": `{A:{B:1 C:3}}`, "c/absent.yaml": `{A:{C:3 ...} ...}`, "c/cycle.yaml": `{A:1 ...}`} {
		expect(t, name, show(mustLoad(t, project, name)), want)
	}
	merged := mustLoad(t, project, "c/top.yaml").Get("A")
	expect(t, "inherited", where(merged.Get("B").At), "c/base.yaml:1 B: 1")
	expect(t, "overridden", where(merged.Get("C").At), "c/top.yaml:2 C: 3")
}

// doubling writes 64 lines, each of which uses the one before twice.
func doubling(first, format string) string {
	var text strings.Builder
	text.WriteString(first + "\n")
	for i := range 64 {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

func TestBadConfigurationsAreRefused(t *testing.T) {
	deep := strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)
	for name, text := range (files{
		"aliases.yaml": doubling("a0: &a0 [x]", "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]"),
		"deep.yaml":    deep, "deep.json": deep, "deep.toml": "a = " + deep,
		"keys.toml":  strings.Repeat("a.", 100_000) + "a = 1",
		"large.json": "[" + strings.Repeat("1,", 1<<20) + "1]",
		"bad.yaml":   "a: [", "bad.json": `{"a": 1} x`, "cut.json": `{"a": [1`, "bad.toml": "a = 1\n[a.b]", "c.txt": "",
	}) {
		_, err := Load(source.InMemory(files{name: text}), name)
		if err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s gives the error %v", name, err)
		}
	}
}

func TestDoublingEnds(t *testing.T) {
	for _, format := range []string{"a%[1]d: ['${a%[2]d}', '${a%[2]d}']", "a%[1]d: ${a%[2]d}${a%[2]d}"} {
		if !(sizes{}).fits(Resolve(fromYAML(t, doubling("a0: x", format)))) {
			t.Errorf("%q grows without limit", format)
		}
	}
}

func TestParseScalar(t *testing.T) {
	for text, want := range map[string]string{
		"True": "True", "false": "False", "None": "None", "null": "None", "none": "'none'", "007": "7", "-1e-3": "-0.001f", "inf": "'inf'",
		"[a,'b,c',[1]]": "['a' 'b,c' [1]]", "(1,)": "[1]", "[]": "[]", "'3'": "'3'", "": "''", "a/b.pt": "'a/b.pt'", "{a:1}": "?",
	} {
		expect(t, text, show(ParseScalar(text, source.Span{})), want)
	}
}

func TestOverride(t *testing.T) {
	const original = `{a:{b:1} l:[{x:1} 2]}`
	root, nine := fromYAML(t, "a: {b: 1}\nl: [{x: 1}, 2]"), &Value{Kind: Int, Int: 9}
	for path, want := range map[string]string{
		"a.b": `{a:{b:9} l:[{x:1} 2]}`, "a.c.d": `{a:{b:1 c:{d:9}} l:[{x:1} 2]}`, "l.0.x": `{a:{b:1} l:[{x:9} 2]}`, "l[-1]": `{a:{b:1} l:[{x:1} 9]}`,
	} {
		expect(t, path, show(Override(root, path, nine)), want)
	}
	expect(t, "deletion", show(Override(root, "a.b", nil)), `{a:{} l:[{x:1} 2]}`)
	expect(t, "deletion of nothing", show(Override(root, "z.b", nil)), original)
	expect(t, "the original", show(root), original)
}

var referenceCases = [][2]string{
	{"a: {b: 1, c: '${.b}', d: '${..e}'}\ne: x${a.c}y", `{a:{b:1 c:1 d:'x1y'} e:'x1y'}`},
	{"a: ${b}\nb: {c: [5]}\nd: ${a.c[0]}\nk: c\ne: ${b.${k}}", `{a:{c:[5]} b:{c:[5]} d:5 k:'c' e:[5]}`},
	{"a: ${b}\nb: ${a}\nc: ${oc.env:X}\nd: ???\ne: ${z}\nf: ${a\ng: \\${a}", `{a:? b:? c:? d:? e:? f:? g:'${a}'}`},
}

func TestResolve(t *testing.T) {
	for _, c := range referenceCases {
		expect(t, c[0], show(Resolve(fromYAML(t, c[0]))), c[1])
	}
}
