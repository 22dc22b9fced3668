package lsp_test

import (
	"fmt"
	"testing"

	"gradvet/internal/check"
)

func TestHintsAndHoverGiveDTypeShapeAndDevice(t *testing.T) {
	const program = `import torch, unmodelled
weight = torch.ones(4, device="cuda", requires_grad=True)
def step(x):
    y, count = x, 1
    lost = unmodelled.make()
    (y * weight).sum().backward()
    return y
labels: torch.Tensor = torch.ones(3)
step(torch.ones(8, 4, device="cuda"))
varied = step(torch.ones(9, 4, device="cuda"))
`
	c := launch(t, check.New, map[string]string{"train.py": program})
	c.initialize(withOptions(capable("{}"), object{"inlayHints": true}))
	c.open("train.py", program)
	hints := func(within span) string {
		var given []struct {
			Position struct{ Line, Character int }
			Label    string
		}
		c.ask("textDocument/inlayHint", object{"textDocument": c.document("train.py"), "range": within}, &given)
		return fmt.Sprint(given)
	}
	const inStep = "{{3 5} : float32 on cuda}"
	equal(t, "all", hints(between(0, 0, 11, 0)), "[{{1 6} : float32[4] on cuda, requires grad} {{9 6} : float32[9, 4] on cuda} "+inStep+"]")
	equal(t, "in a range", hints(between(2, 0, 6, 0)), "["+inStep+"]")
	contains(t, c.hover("train.py", 7, 0).Contents.Value, "labels`: `float32[3] on cpu`")
}
