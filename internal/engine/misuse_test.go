package engine_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
)

const oddValues = `import argparse, copy, functools, importlib, itertools, os, torch, unmodelled as u
from torch import nn
t, m = torch.ones(2, requires_grad=True) * 2, nn.Linear(2, 2)
either = t if u.coin() else [None]
`

var (
	operands = strings.Fields(`None -3 0 1.5 "" "{0}%s%(" [] [t,-1] {} {1:t} t m u.x either int range(u.n)`)
	callees  = map[string]string{
		"": `abs all any bool callable delattr dict dir enumerate eval float format getattr hasattr int isinstance issubclass iter len
			list max min next object pow property range repr reversed round set setattr slice sorted staticmethod str sum super tuple
			type vars zip m copy.deepcopy functools.partial importlib.import_module itertools.chain os.getenv os.path.join
			argparse.ArgumentParser().add_argument argparse.ArgumentParser().parse_args`,
		`"a.b".`:     "endswith find format index join partition replace rsplit split strip",
		"[1, t].":    "count extend index insert pop remove sort",
		"{1: t}.":    "fromkeys get pop popitem setdefault update",
		"t.clone().": "add_ backward chunk copy_ permute register_hook requires_grad_ size split to transpose unbind view",
		"m.":         "apply named_parameters register_buffer register_forward_hook requires_grad_ to train",
		"nn.":        "ModuleDict ModuleList Parameter Sequential parallel.DistributedDataParallel utils.clip_grad_norm_",
		"torch.": `autograd.Function.apply autograd.backward autograd.grad cat distributed.all_gather distributed.broadcast einsum
			optim.SGD tensor utils.checkpoint.checkpoint utils.data.DataLoader where`,
	}
)

// Half-typed code calls everything with the wrong arguments.
func TestMisuseIsNoInternalError(t *testing.T) {
	forms := []string{
		"x = A; x[B]", "x = A; x[B] = t", "x = A; del x[B]", "[1, t][A:B]", "x = [1, t]; x[A:B] = [t]", "'abc'[A::B]", "A + B", "A * B", "A % B", "A // B",
		"A ** B", "A << B", "A < B", "A in B", "x = A; x += B", "x = A; x *= B", "x, *y, z = A", "m(*A, **B)", "with A as x, B: pass", "class C(A, B): pass",
	}
	for owner, names := range callees {
		for name := range strings.FieldsSeq(names) {
			forms = append(forms, owner+name+"()", owner+name+"(A)", owner+name+"(A, B)")
		}
	}
	for _, form := range forms {
		// Each statement has a function of its own, so that one which stops its path stops no other.
		var program strings.Builder
		seen := map[string]bool{}
		for _, a := range operands {
			for _, b := range operands {
				statement := placeholder.ReplaceAllStringFunc(form, func(name string) string { return "(" + map[string]string{"A": a, "B": b}[name] + ")" })
				if !seen[statement] {
					seen[statement] = true
					fmt.Fprintf(&program, "def f():\n    %s\nf()\n", statement)
				}
			}
		}
		program.WriteString("torch.ones(1, requires_grad=True).exp().backward()\n")
		result, err := new(engine.Engine).Analyze(t.Context(), enginetest.Project(oddValues+program.String()), enginetest.Options())
		if err != nil || len(result.Failures)+len(result.Skipped) > 0 {
			t.Errorf("%s: %v %v %v", form, err, result.Skipped, result.Failures)
		} else if obstacle := result.Backwards[len(result.Backwards)-1].Obstacle; obstacle != "" {
			t.Errorf("%s: the end of the program was %s", form, obstacle)
		}
	}
}

var placeholder = regexp.MustCompile(`\b[AB]\b`)
