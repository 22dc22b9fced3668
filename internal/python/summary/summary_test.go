package summary

import (
	"reflect"
	"strings"
	"testing"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

func parse(t *testing.T, text string) *syntax.Module {
	t.Helper()
	module, err := syntax.Parse(source.NewFile("a.py", text))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func function(t *testing.T, body string) *syntax.Function {
	t.Helper()
	return parse(t, "def f(self, x):\n    "+strings.ReplaceAll(body, "\n", "\n    ")).Functions[0]
}

func TestOf(t *testing.T) {
	for body, want := range map[string]Summary{
		"self.opt . step ()":                {Calls: Names{"step"}, DottedCalls: Names{"self.opt.step"}, AttributesRead: Names{"opt", "step"}},
		"x[0].run()":                        {Calls: Names{"run"}, AttributesRead: Names{"run"}},
		"self.h,(self.c,*x.r)=x":            {AttributesWritten: Names{"c", "h", "r"}},
		"self.h: T = x # self.c = None":     {AttributesWritten: Names{"h"}},
		"self.h: T":                         {},
		"self.n += 1":                       {AttributesRead: Names{"n"}, AttributesWritten: Names{"n"}, WritesInPlace: true},
		"self.rows[0] = 1":                  {AttributesRead: Names{"rows"}, WritesInPlace: true},
		"global a\na = b":                   {GlobalsRead: Names{"b"}, GlobalsWritten: Names{"a"}},
		"for self.i in x: del self.j":       {AttributesWritten: Names{"i", "j"}},
		"yield x":                           {Yields: true},
		"def g():\n  nonlocal x\n  x=yield": {},
		"1 = 2":                             {Damaged: true},
		"x.__dict__":                        {AttributesRead: Names{"__dict__"}, GetsComputedAttributes: true, SetsComputedAttributes: true},
		"setattr(self, 'h', x)": {
			Calls: Names{"setattr"}, DottedCalls: Names{"setattr"}, GlobalsRead: Names{"setattr"}, AttributesWritten: Names{"h"},
		},
		"setattr(self, x, 1)": {
			Calls: Names{"setattr"}, DottedCalls: Names{"setattr"}, GlobalsRead: Names{"setattr"}, SetsComputedAttributes: true,
		},
	} {
		if got := Of(function(t, body)); !reflect.DeepEqual(*got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", body, *got, want)
		}
	}
}

func TestClosure(t *testing.T) {
	outer := function(t, "def g():\n  nonlocal x\n  x = 1")
	if inner := outer.Code().Body[0].(*syntax.FunctionDef).Function; !Of(inner).WritesClosure {
		t.Error("the write to x was missed")
	}
}

func TestOfModuleLeavesBodiesOut(t *testing.T) {
	got := OfModule(parse(t, "import a\n@wrap\ndef f(x: T = make()):\n  inner()\nclass C:\n  field = build()\n"))
	if want := (Names{"build", "make", "wrap"}); !reflect.DeepEqual(got.Calls, want) {
		t.Errorf("calls %v, want %v", got.Calls, want)
	}
	if want := (Names{"C", "a", "f"}); !reflect.DeepEqual(got.GlobalsWritten, want) {
		t.Errorf("writes %v, want %v", got.GlobalsWritten, want)
	}
}

func TestSame(t *testing.T) {
	plain := function(t, "y = g(x, 1)\nif y:\n  y = 'a'\nreturn y")
	if !Same(function(t, "'''Doc.'''\nz: int\ny: T=g(x,\n  1,)  # note\nif (y): y = \"a\"\nreturn y"), plain) {
		t.Error("layout made a difference")
	}
	for _, other := range []string{
		"y = g(x, 1.0)\nif y:\n  y = 'a'\nreturn y",
		"y = g(x, k=1)\nif y:\n  y = 'a'\nreturn y",
		"y = g(x, 1)\nif y:\n  y = 'a'\n  return y",
		"global y\ny = g(x, 1)\nif y:\n  y = 'a'\nreturn y",
	} {
		if Same(function(t, other), plain) {
			t.Errorf("no difference from\n%s", other)
		}
	}
}
