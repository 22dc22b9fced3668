package eval_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/guard"
	"gradvet/internal/host"
	"gradvet/internal/plan"
	"gradvet/internal/precision"
	"gradvet/internal/project"
	"gradvet/internal/python/eval"
	"gradvet/internal/python/py"
	"gradvet/internal/source"
	"gradvet/internal/torch"
)

// The programs in testdata each follow a line "== name", and say what they expect in comments:
//
//	show(x)  # 1            x is 1
//	show(x)  # 1; 2         the line runs twice
//	show(x)  # 1 | -        x is 1 without a, and with a the line does not run
//	show(x)  # 1 | 2 | 3 | 4    with neither a nor b, with a, with b, and with both
//
// The interpreter runs a program once, and cannot decide a and b. It shows what it does not know as ?.
// Shipped(x) is the value of a setting that nobody changes.
const preamble = "from probe import a, b, shipped, show, unknown\n"

// shown holds the values that a line showed in each of the four worlds.
type shown map[string]*[4][]string

func (s shown) add(line string, world int, text string) {
	if s[line] == nil {
		s[line] = new([4][]string)
	}
	s[line][world] = append(s[line][world], text)
}

func (s shown) comment(line string) string {
	worlds := []string{"-", "-", "-", "-"}
	for i := range worlds {
		if s[line] != nil && len(s[line][i]) > 0 {
			worlds[i] = strings.Join(s[line][i], "; ")
		}
	}
	for half := 2; half > 0 && slices.Equal(worlds[:half], worlds[half:]); half /= 2 {
		worlds = worlds[:half]
	}
	return strings.Join(worlds, " | ")
}

// probe adds the module probe to a library.
type probe struct {
	eval.Library
	in    *eval.Interp
	a, b  guard.Guard
	shown shown
}

func (p *probe) External(path string) py.Value {
	flag := func(g guard.Guard) py.Value {
		return &py.Choice{Alternatives: []py.Guarded{{Guard: g, Value: true}, {Guard: p.in.Guards.Not(g), Value: false}}}
	}
	switch path {
	case "probe.a":
		return flag(p.a)
	case "probe.b":
		return flag(p.b)
	case "probe.show":
		return &eval.Native{Name: path, Run: p.show}
	case "probe.shipped":
		return &eval.Native{Name: path, Run: func(in *eval.Interp, args py.Args) py.Value { return in.Plain(args.At(0)) }}
	case "probe.unknown":
		return &eval.Native{Name: path, Run: func(in *eval.Interp, _ py.Args) py.Value { return in.Unknown() }}
	}
	return p.Library.External(path)
}

func (p *probe) show(in *eval.Interp, args py.Args) py.Value {
	line, guards := enginetest.Line(in.Here().Span()), in.Guards
	is := func(atom guard.Guard, value bool) guard.Guard {
		return guards.If(guard.Of(value), atom, guards.Not(atom))
	}
	for world := range 4 {
		in.Under(guards.And(is(p.a, world&1 != 0), is(p.b, world&2 != 0)), func() { p.shown.add(line, world, p.repr(args.At(0))) })
	}
	return py.None
}

func (p *probe) repr(value py.Value) string {
	alternatives := p.in.Alternatives(value)
	if len(alternatives) != 1 {
		return "?"
	}
	switch value := p.in.Concrete(alternatives[0].Value).(type) {
	case string:
		return "'" + value + "'"
	case *py.List:
		return p.listRepr(value)
	}
	if value = p.in.Concrete(alternatives[0].Value); py.IsConstant(value) {
		return py.Repr(value)
	}
	return "?"
}

func (p *probe) listRepr(list *py.List) string {
	var items []string
	for _, item := range p.in.Live(list) {
		p.in.Under(item.Guard, func() { items = append(items, p.repr(item.Value)) })
	}
	if list.Sampled {
		items = append(items, "...")
	}
	text := strings.Join(items, ", ")
	switch {
	case list.Kind != py.TupleKind:
		return "[" + text + "]"
	case len(items) == 1:
		return "(" + text + ",)"
	}
	return "(" + text + ")"
}

// interpret runs main.py with a and b as atoms of one kind.
func interpret(t *testing.T, files map[string]string, kind guard.Kind) shown {
	t.Helper()
	reader := plan.NewReader(project.Open(source.InMemory(files), nil, nil))
	in := eval.New(t.Context(), reader, precision.Default(), 1_000_000)
	world := torch.New(in, host.New(in, host.Setup{Script: "main.py", Files: reader}))
	p := &probe{Library: world, in: in, a: in.Guards.New(guard.Atom{Kind: kind}), b: in.Guards.New(guard.Atom{Kind: kind}), shown: shown{}}
	in.Library = p
	if err := in.Run(func() { in.RunScript("main.py") }); err != nil {
		t.Fatal(err)
	}
	return p.shown
}

var expectation = regexp.MustCompile(`(?m)\bshow\(.*\)  # (.*)$`)

func compare(t *testing.T, files map[string]string, got shown) {
	t.Helper()
	count := 0
	for _, file := range source.InMemory(files) {
		for _, match := range expectation.FindAllStringSubmatchIndex(file.Text, -1) {
			count++
			at := source.Span{File: file, Start: match[0], End: match[1]}
			if comment := got.comment(enginetest.Line(at)); comment != file.Text[match[2]:match[3]] {
				t.Errorf("%s\ngot %s", at.Text(), comment)
			}
		}
	}
	if count == 0 {
		t.Error("the program expects nothing")
	}
}

func forPrograms(t *testing.T, folder string, test func(t *testing.T, files map[string]string)) {
	topics, err := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	if err != nil || len(topics) == 0 {
		t.Fatal("no programs", err)
	}
	for _, topic := range topics {
		text, err := os.ReadFile(topic)
		if err != nil {
			t.Fatal(err)
		}
		for _, program := range strings.Split("\n"+string(text), "\n== ")[1:] {
			name, archive, _ := strings.Cut(program, "\n")
			t.Run(strings.TrimSuffix(filepath.Base(topic), ".txt")+"/"+name, func(t *testing.T) {
				test(t, enginetest.Files(preamble+archive))
			})
		}
	}
}

func allows(vague, exact []string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(vague, "; ")), `\?`, ".+")
	return regexp.MustCompile("^" + pattern + "$").MatchString(strings.Join(exact, "; "))
}

// TestExact holds the interpreter to what Python does.
func TestExact(t *testing.T) {
	forPrograms(t, "exact", func(t *testing.T, files map[string]string) {
		exact := interpret(t, files, guard.Environment)
		compare(t, files, exact)
		// A value that hangs on opaque tests may be forgotten, but is never wrong.
		vague := interpret(t, files, guard.Opaque)
		for line, worlds := range exact {
			if vague[line] == nil || !slices.EqualFunc(vague[line][:], worlds[:], allows) {
				t.Errorf("%s shows %s under opaque tests", line, vague.comment(line))
			}
		}
	})
}

// TestLibraries holds the models to their expectations, in which ? stands for a value that they must not claim to know.
func TestLibraries(t *testing.T) {
	forPrograms(t, "libraries", func(t *testing.T, files map[string]string) {
		compare(t, files, interpret(t, files, guard.Environment))
	})
}

// TestAbstract covers where it departs from Python on purpose.
func TestAbstract(t *testing.T) {
	forPrograms(t, "abstract", func(t *testing.T, files map[string]string) {
		compare(t, files, interpret(t, files, guard.Opaque))
	})
}
