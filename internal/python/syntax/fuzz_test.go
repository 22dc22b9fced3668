package syntax

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/source"
)

func addSeeds(f *testing.F) {
	for _, c := range slices.Concat(expressionCases, statementCases) {
		f.Add(c[0])
	}
	for _, text := range halfTyped {
		f.Add("def f():\n  " + text + "\ndef g():\n  '''Doc.'''\n")
	}
}

func FuzzLines(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("fuzz.py", text)
		for _, ranges := range [][]Range{Comments(file), LogicalLines(file)} {
			var end int32
			for _, at := range ranges {
				if at.Start < end || at.End <= at.Start || int(at.End) > len(text) {
					t.Fatalf("%v is empty, out of order or outside the text", at)
				}
				end = at.End
			}
		}
	})
}

func FuzzLowering(f *testing.F) {
	addSeeds(f)
	f.Add("table = {" + strings.Repeat("1: [b for b in c], ", 25) + "}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(*source.File) (*Module, error){Parse, ParseLazily} {
			if module, err := parse(source.NewFile("fuzz.py", text)); err == nil {
				checkCode(t, len(text), []*Code{&module.Code}, module.Body...)
			}
		}
	})
}

// checkCode checks what the interpreter takes on trust: ranges lie in the text, and slots in their frames.
func checkCode(t *testing.T, length int, frames []*Code, nodes ...Node) {
	t.Helper()
	enter := func(f *Function) bool {
		for _, param := range f.Params {
			checkCode(t, length, frames, param.Default, param.Annotation)
		}
		checkCode(t, length, append(slices.Clip(frames), f.Code()), f.Code().Body...)
		return false
	}
	visit := func(n Node) bool {
		if at := n.Extent(); at.Start < 0 || at.End < at.Start || int(at.End) > length {
			t.Fatalf("%s has the range %v", dump(n), at)
		}
		switch n := n.(type) {
		case *FunctionDef:
			return enter(n.Function)
		case *Deferred:
			checkCode(t, length, []*Code{n.Code()}, n.Code().Body...)
			return false
		case *Lambda:
			return enter(n.Function)
		case *Name:
			if n.ID == "" || n.Scope == Local && (n.Slot < 0 || int(n.Slot) >= frames[len(frames)-1-int(n.Depth)].Slots) {
				t.Fatalf("%q has no name, or no slot in its frame", dump(n))
			}
		}
		return true
	}
	for _, n := range nodes {
		Inspect(n, visit)
	}
}
