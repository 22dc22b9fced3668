package tensor_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestRequiresGrad(t *testing.T) {
	r := torchtest.Run(t, `
w = torch.ones(2, requires_grad=True)
(w * 2).backward()
(w.detach() * 2).backward()
with torch.no_grad():
    y = w * 2
y.backward()
(w * 2 if maybe else torch.ones(2)).backward()
`)
	torchtest.Expect(r, func(e *event.Backward) []any { return []any{torchtest.Line(e.Site), r.When(e.Requires)} }, "2 always", "3 never", "6 never", "7 sometimes")
}

func TestAliasesShareAVersionCounter(t *testing.T) {
	for alias, want := range map[string][]string{
		"y": {"exp 3 false"}, "y.view(-1)": {"exp 3 true"}, "y[0]": {"exp 3 true"}, "y.detach()": {"exp 3 true"},
		"y.clone()": nil, "y.data": nil,
	} {
		t.Run(alias, func(t *testing.T) {
			r := torchtest.Run(t, `
y = torch.ones(2, requires_grad=True).exp()
alias = `+alias+`
alias.add_(1)
y.sum().backward()
`)
			torchtest.Expect(r, func(e *event.SavedChanged) []any {
				return []any{e.Saver.Name, torchtest.Line(e.Write.Site), e.Write.Through}
			}, want...)
		})
	}
}

func TestALeafIsWrittenOnlyWithGradModeOff(t *testing.T) {
	r := torchtest.Run(t, `
w = torch.ones(2, requires_grad=True)
with torch.no_grad():
    w -= 1
w -= 1
`)
	torchtest.Expect(r, func(e *event.LeafWritten) []any {
		return []any{torchtest.Line(e.Leaf.Made), torchtest.Line(e.Write.Site), r.When(e.Guard)}
	}, "1 4 always")
}

func TestALossRemembersItsCut(t *testing.T) {
	r := torchtest.Run(t, `
w = torch.ones(2, requires_grad=True)
plain = (w * 2).detach()
(plain + 1).sum().backward()
with torch.no_grad():
    y = w * 2
y.sum().backward()
`)
	torchtest.Expect(r, func(e *event.Backward) []any {
		return []any{e.Cut.Name, torchtest.Line(e.Cut.Site), torchtest.Line(e.Cut.NoGradAt)}
	}, "detach 2 0", "* 5 4")
}

func TestStoresAreLoggedOnRequest(t *testing.T) {
	const code = `
w, kept = torch.ones(2, requires_grad=True), []
for _ in range(2):
    y = w * 2
    renamed = y
    kept.append(y)
    plain = y.detach()
`
	describe := func(e *event.Stored) []any {
		return []any{torchtest.Line(e.Site), torchtest.Names(e.Producers), len(e.Items)}
	}
	torchtest.Expect(torchtest.Run(t, code), describe)
	torchtest.Expect(torchtest.RunWith(t, torchtest.Options{Request: event.Request{Details: event.Stores}}, code), describe, "3 [*] 0", "5 [*] 1", "3 [*] 0", "5 [*] 2")
}
